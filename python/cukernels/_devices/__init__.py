"""Devices, streams, and the choice of where work goes."""
