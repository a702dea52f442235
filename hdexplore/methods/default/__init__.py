"""The default recipe of intervals and group tests, as docs/methods.md defines it."""
