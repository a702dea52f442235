"""The two pictures of each lesson. In all of them lines are theory, and dots and bars simulated."""
