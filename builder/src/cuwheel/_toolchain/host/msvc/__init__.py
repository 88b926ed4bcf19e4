"""Microsoft's cl.exe and link.exe."""
