"""The formats that hands are stored in. Each is read into the fields of PHH, which replay works on."""
