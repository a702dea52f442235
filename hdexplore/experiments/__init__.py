"""Simulations with a known truth: studies, the planner and classroom experiments."""
