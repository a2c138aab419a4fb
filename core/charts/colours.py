"""The colours of charts. The series are Paul Tol's, which suit colour-blind readers."""

INK, MUTED = "#1f2933", "#616e7c"
SERIES_COLOURS = ("#4477aa", "#ee6677", "#228833", "#ccbb44", "#66ccee", "#aa3377")
REGION_COLOURS = (*SERIES_COLOURS, "#ee7733", "#332288", "#44aa99", "#882255", "#999933", "#77aadd")
OTHER_COLOUR = "#bbbbbb"
FORECAST, BAND, LIMIT = "#2b6ca8", "#c9ddee", "#c4161c"
