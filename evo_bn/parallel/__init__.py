"""Running tasks on threads, processes or a Dask cluster."""
