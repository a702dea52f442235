"""Genotype files: PLINK 1 and 2, .raw and VCF, read into 2-bit calls."""
