"""Pages that only read are plain functions, which FastAPI runs in a thread."""
