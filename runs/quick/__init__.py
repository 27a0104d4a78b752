"""Quick RAG evaluation: a short way into the same imports, runs and reports."""
