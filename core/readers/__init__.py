"""Files and layers in, standard tables out."""
