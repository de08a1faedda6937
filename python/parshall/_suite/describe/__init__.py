"""The catalogue as a listing, a reference page and a JSON Schema."""
