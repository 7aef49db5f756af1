"""Framework rules for Rust."""
