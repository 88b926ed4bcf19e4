"""Files that are copied into wheels. They import nothing but the standard library."""
