"""Pair distances, spanning trees and the structural-probe metrics."""
