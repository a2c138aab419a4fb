"""Forecasts of counts. Arrays run over origins, then series, then steps ahead."""
