CFLAGS = -O2 -g
CPPFLAGS = -Ilib -MMD

report: app/report.o libshapes.a
	$(CC) $(CFLAGS) $(LDFLAGS) app/report.o -L. -lshapes -o $@

libshapes.a: lib/shapes.o lib/digest.o
	$(AR) $(ARFLAGS) $@ $^
