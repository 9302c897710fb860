"""Groups of widgets that each do one job."""
