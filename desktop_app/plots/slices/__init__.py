"""Axial, coronal and sagittal cuts through a case. Only `painting` needs Qt."""
