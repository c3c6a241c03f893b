// A QEMU plugin. At each call of `mark`, it prints how many instructions ran since the last one.
// Debian ships no header for plugins, so the five functions are declared here.

#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t plugin, void (*callback)(uint64_t, void *));
void qemu_plugin_register_vcpu_tb_exec_cb(void *block, void (*callback)(unsigned, void *), int flags, void *data);
size_t qemu_plugin_tb_n_insns(const void *block);
void *qemu_plugin_tb_get_insn(const void *block, size_t index);
const char *qemu_plugin_insn_symbol(const void *instruction);

// QEMU 7 and 8 take version 1.
int qemu_plugin_version = 1;

static atomic_ullong count;

static void add(unsigned processor, void *instructions) {
    count += (uintptr_t)instructions;
}

static void print(unsigned processor, void *unused) {
    fprintf(stderr, "%llu\n", atomic_exchange(&count, 0));
}

static void translated(uint64_t plugin, void *block) {
    const char *symbol = qemu_plugin_insn_symbol(qemu_plugin_tb_get_insn(block, 0));
    int is_mark = symbol && strstr(symbol, "tacit_forward4mark");
    qemu_plugin_register_vcpu_tb_exec_cb(block, is_mark ? print : add, 0, (void *)qemu_plugin_tb_n_insns(block));
}

int qemu_plugin_install(uint64_t plugin, const void *info, int argc, char **argv) {
    qemu_plugin_register_vcpu_tb_trans_cb(plugin, translated);
    return 0;
}
