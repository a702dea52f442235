"""The numerical work: one Lasso engine, and trees. Speed tricks live here, statistics do not."""
