"""What the user is told about the controls."""

HELP = """\
drag              orbit about the point under the pointer; in fly mode, look around
right drag        pan
wheel             zoom towards the pointer
W A S D, Q E      fly; Shift is faster. The arrow keys work too
F                 switch between orbit and fly mode
=                 freeze tile selection here, and look on from elsewhere
B                 draw the tiles' bounding volumes
PgUp PgDn         previous and next Viewpoint
Home, 0           back to the Viewpoint; see the whole scene
R                 load failed files again
F12               save a picture
Esc               close"""
