"""The browser components. Their JavaScript, markup and styles are in `web/`."""
