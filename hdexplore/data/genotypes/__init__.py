"""Genotypes, held at two bits a call, and what follows from them whatever the response."""
