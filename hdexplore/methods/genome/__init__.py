"""What genetic studies add: the marginal scan, regions, and many responses at once."""
