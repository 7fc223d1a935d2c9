// lwIP asks each port for this file. Its defaults suit ours.
