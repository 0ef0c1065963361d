"""The garden round a building, composed for its picture from a brief, parameters and a seed."""
