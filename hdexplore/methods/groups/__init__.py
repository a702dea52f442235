"""Tests of groups of variables, by any method, and the trees that arrange them."""
