"""All the code that talks to another program: the ACPC protocol, both ways, and the interface of Slumbot."""
