"""`cuwheel doctor`."""
