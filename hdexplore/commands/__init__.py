"""The commands of `hdexplore`, and what they share."""
