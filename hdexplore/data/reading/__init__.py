"""From files to a table: decode to a grid, find the table, type it, orient it and join it."""
