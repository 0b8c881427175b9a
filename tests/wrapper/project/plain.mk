CFLAGS = -O2 -MMD
CXXFLAGS = -O2 -MMD

program: main.o libwork.a
	$(CXX) $(LDFLAGS) $^ -o $@

libwork.a: work.o
	$(AR) rc $@ $^
