"""Drive the two browser components as a user does. Both take a Playwright page."""

from xml.etree import ElementTree

from playwright.sync_api import expect


class PathScreen:
    def __init__(self, page):
        self.page = page
        self.root = page.locator(".component.path")
        self.lead = self.root.locator(".lead")
        self.charts = self.root.locator(".charts")
        self.slider = self.root.get_by_role("slider")
        self.names = self.root.locator(".selection .name")
        self.values = self.root.locator(".selection .value")

    def point(self, share):
        """The place on the charts at a share of their width."""
        self.charts.scroll_into_view_if_needed()
        box = self.charts.bounding_box()
        return box["x"] + share * box["width"], box["y"] + 0.3 * box["height"]

    def drag(self, start, end, *, release=True):
        expect(self.lead).to_contain_text("λ")
        self.page.mouse.move(*self.point(start))
        self.page.mouse.down()
        self.page.mouse.move(*self.point(end), steps=5)
        if release:
            self.page.mouse.up()

    def jump(self, name):
        self.root.get_by_role("button", name=name).click()


class TreeScreen:
    def __init__(self, page):
        self.page = page
        self.root = page.locator(".component.tree")
        self.picture = self.root.get_by_role("tree")
        self.items = self.picture.get_by_role("treeitem")
        self.findings = self.picture.locator(".finding")
        self.folds = self.picture.locator(".fold")
        self.wedges = self.picture.locator("[aria-expanded=false]:not(.fold)")
        self.card = self.root.get_by_role("region", name="Selected group")

    def node(self, node):
        return self.picture.locator(f"#group-{node}")

    def pin(self, item):
        """A locator that keeps to the same group as the tree opens and closes."""
        return self.picture.locator(f"#{item.get_attribute('id')}")

    def toggle(self, item):
        item.locator(".handle").click()

    def select(self, item):
        item.locator(".label").click()

    def press(self, button):
        self.root.get_by_role("button", name=button).click()

    def download(self):
        """The root element of the downloaded picture."""
        with self.page.expect_download() as download:
            self.press("Download SVG")
        return ElementTree.parse(download.value.path()).getroot()
