"""The executor on Dask distributed. Nothing imports this unless a cluster is named."""
