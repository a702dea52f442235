"""The statistical methods, a file for each, and here what all of them share."""
