"""Work chat through Matrix, and the drafts that answer it."""
