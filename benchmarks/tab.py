"""A browser tab without the browser: it speaks Streamlit's WebSocket protocol."""

from typing import Any

from streamlit.proto.Alert_pb2 import Alert
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.sync.client import connect

PATIENCE = 120  # Seconds.
_RERUN = ForwardMsg.FINISHED_EARLY_FOR_RERUN


class PageError(Exception):
    """The page showed an error or an exception."""


class Tab:
    """One session. `elements` lists what its page shows, as (kind, message) pairs."""

    def __init__(self, address: str) -> None:
        stream = f"{address.replace('http', 'ws', 1)}/_stcore/stream"
        self._connection = connect(
            stream, origin=address, max_size=None, open_timeout=PATIENCE, proxy=None
        )
        self._page = self.query = ""
        self._values: dict[str, WidgetState] = {}
        self.elements: list[tuple[str, Any]] = []

    def __enter__(self) -> "Tab":
        self._socket = self._connection.__enter__()
        return self

    def __exit__(self, *_: object) -> None:
        self._socket.close()

    def open(self, page: str, query: str = "") -> None:
        self._page, self.query = page, query
        self._run()

    def all(self, kind: str) -> list[Any]:
        return [element for found, element in self.elements if found == kind]

    def click(self, label: str) -> None:
        (button,) = (each for each in self.all("button") if each.label == label)
        self._run(WidgetState(id=button.id, trigger_value=True))

    def slide(self, slider: Any, option: str) -> None:
        self._values[slider.id] = WidgetState(id=slider.id, string_array_value={"data": [option]})
        self._run()

    def _run(self, *clicks: WidgetState) -> None:
        """Have the script run, and read the page to its end."""
        state = {
            "page_name": self._page,
            "query_string": self.query,
            "widget_states": {"widgets": [*self._values.values(), *clicks]},
        }
        self._socket.send(BackMsg(rerun_script=state).SerializeToString())
        self.elements = []
        while True:
            message = ForwardMsg.FromString(self._socket.recv(PATIENCE))
            if message.HasField("page_info_changed"):
                self.query = message.page_info_changed.query_string
            elif kind := message.delta.new_element.WhichOneof("type"):
                self.elements.append((kind, getattr(message.delta.new_element, kind)))
            elif message.HasField("script_finished") and message.script_finished != _RERUN:
                break
        shown = {getattr(element, "id", None) for _, element in self.elements}
        self._values = {key: value for key, value in self._values.items() if key in shown}
        errors = [alert.body for alert in self.all("alert") if alert.format == Alert.ERROR]
        if faults := errors + [fault.message for fault in self.all("exception")]:
            raise PageError(faults[0])
