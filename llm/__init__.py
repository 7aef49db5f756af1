"""The one way to a model: consent, redaction, slots, retries, budget and cache."""
