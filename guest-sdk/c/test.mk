# Include this in a behaviour's Makefile. `make test` links the folder's sources, its *_test.c and *_test.cpp files
# and the test kit with the machine's compiler, and runs them. Add SANITIZE=address,undefined to check memory too,
# and ONLY=word for the tests with that in their name.
SDK := $(patsubst %/,%,$(dir $(lastword $(MAKEFILE_LIST))))

comma := ,
BUILD ?= build
out := $(BUILD)/$(if $(SANITIZE),$(subst $(comma),-,$(SANITIZE)),plain)
SDK_OUT ?= $(out)/sdk

CFLAGS ?= -g -Wall
CXXFLAGS ?= -g -Wall
sanitize := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all)
common := -I$(SDK)/include $(sanitize) $(CPPFLAGS)
own := -I. -MMD -MP -Werror=return-type -Werror=unused-result $(if $(wildcard compile_flags.txt),@compile_flags.txt)

sources := $(wildcard $(foreach ending,c cpp cc,*.$(ending) src/*.$(ending)))
sdk_sources := $(wildcard $(SDK)/src/*.c $(SDK)/testkit/*.c)
objects := $(sources:%=$(out)/%.o) $(sdk_sources:$(SDK)/%=$(SDK_OUT)/%.o)

.PHONY: test clean $(out)/tests
test: $(out)/tests
	@$< $(ONLY)

# It is always linked, since a source may have been deleted.
$(out)/tests: $(objects)
	@$(if $(filter-out %.c,$(sources)),$(CXX),$(CC)) $(sanitize) $(LDFLAGS) $^ -lm $(LDLIBS) -o $@

$(SDK_OUT)/%.c.o: $(SDK)/%.c $(wildcard $(SDK)/*/*.h $(SDK)/include/*/*.h)
	@mkdir -p $(@D)
	@$(CC) -std=gnu2x $(common) $(CFLAGS) -c $< -o $@

$(out)/%.c.o: %.c $(wildcard compile_flags.txt)
	@mkdir -p $(@D)
	@$(CC) -std=gnu2x $(common) $(own) $(CFLAGS) -c $< -o $@

$(patsubst %,$(out)/%.o,$(filter-out %.c,$(sources))): $(out)/%.o: % $(wildcard compile_flags.txt)
	@mkdir -p $(@D)
	@$(CXX) -std=gnu++20 $(common) $(own) $(CXXFLAGS) -c $< -o $@

clean:
	rm -rf $(BUILD)

-include $(sources:%=$(out)/%.d)
