# SPDX-License-Identifier: GPL-2.0-or-later
# setup compiles the models apart, so that they cannot see QEMU's headers.
models = declare_dependency(link_args: meson.current_source_dir() / 'models.o')
arm_ss.add(files('bus-hooks.c', 'clock.c', 'cpu-hooks.c', 'machine.c',
                 'system-registers.c'), models, fdt)
