"""File contracts, errors, trees and probe geometry, shared by every stage."""
