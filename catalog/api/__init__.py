"""The catalog's routes, and what the routes of every app share. `evalsite.api` mounts them."""
