"""A small, clean file in each format."""

CLEAN = "t,x,y\n0,1.5,-2\n0.02,3,4.25\n"
SVC = "3\n10 20 1000 0 0 0 5\n11 21 1000 1 900 0 6\n12 22 990 4 1350 900 7\n"
PAPER = "1.5,2,3,4,5,6\n7,8,9,10,11,12\n"
TAKES = "symbol,take,t,x,y\na,1,0,1,2\na,1,0.1,3,4\nb,1,0,5,6\n"
