"""Results as pictures. Charts take results and compute no statistics."""
