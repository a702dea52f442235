"""What the pages share: the visitor's choices, waiting for results, and the wording."""
