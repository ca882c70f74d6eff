"""Subcellular localization: classes, reference, homology search and SVM trees."""
