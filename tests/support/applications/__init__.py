"""Small applications, a module each, whose files have several `VERSIONS`. None is "absent"."""
