"""Networks, their input encodings and the model file."""
