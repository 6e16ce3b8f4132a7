package lint

import (
	"strings"

	"erlflow/erlparse/ast"
)

// The functions of module erlang that need no prefix, each with the release
// that made it so. "f/12" is short for f/1 and f/2.
var (
	autoImported = since(map[int]string{
		25: guardFunctions + typeTests + `
			alias/01 apply/23 atom_to_binary/12 atom_to_list/1 binary_to_atom/12
			binary_to_existing_atom/12 binary_to_float/1 binary_to_integer/12 binary_to_list/13
			binary_to_term/12 bitstring_to_list/1 check_old_code/1 check_process_code/23 date/0
			delete_module/1 demonitor/12 disconnect_node/1 erase/01 error/123 exit/12
			float_to_binary/12 float_to_list/12 garbage_collect/012 get/01 get_keys/01
			group_leader/02 halt/012 integer_to_binary/12 integer_to_list/12 iolist_size/1
			iolist_to_binary/1 is_alive/0 is_process_alive/1 link/1 list_to_atom/1 list_to_binary/1
			list_to_bitstring/1 list_to_existing_atom/1 list_to_float/1 list_to_integer/12
			list_to_pid/1 list_to_port/1 list_to_ref/1 list_to_tuple/1 load_module/2 make_ref/0
			max/2 min/2 module_loaded/1 monitor/23 monitor_node/2 nodes/012 now/0 open_port/2
			pid_to_list/1 port_close/1 port_command/23 port_connect/2 port_control/3 port_to_list/1
			pre_loaded/0 process_flag/23 process_info/12 processes/0 purge_module/1 put/2
			ref_to_list/1 register/2 registered/0 setelement/3 spawn/1234 spawn_link/1234
			spawn_monitor/1234 spawn_opt/2345 spawn_request/12345 spawn_request_abandon/1
			split_binary/2 statistics/1 term_to_binary/12 term_to_iovec/12 throw/1 time/0
			tuple_to_list/1 unalias/1 unlink/1 unregister/1 whereis/1`,
		28: "exit/3 link/2",
		29: "exit_signal/23 " + typeTests29,
	})
	guardBIFs = since(map[int]string{25: guardFunctions + typeTests, 26: "max/2 min/2", 29: typeTests29})
)

const (
	guardFunctions = `abs/1 binary_part/23 bit_size/1 byte_size/1 ceil/1 element/2 float/1 floor/1 hd/1
		is_map_key/2 length/1 map_get/2 map_size/1 node/01 round/1 self/0 size/1 tl/1 trunc/1 tuple_size/1 `
	typeTests = `is_atom/1 is_binary/1 is_bitstring/1 is_boolean/1 is_float/1 is_function/12 is_integer/1
		is_list/1 is_map/1 is_number/1 is_pid/1 is_port/1 is_record/23 is_reference/1 is_tuple/1 `
	typeTests29 = "is_integer/3 is_record/1"
)

// A bifSet gives each of its functions the first release that has it.
type bifSet map[ast.FuncName]int

func since(lists map[int]string) bifSet {
	set := bifSet{}
	for release, list := range lists {
		for entry := range strings.FieldsSeq(list) {
			name, arities, _ := strings.Cut(entry, "/")
			for _, digit := range arities {
				set[ast.FuncName{Name: name, Arity: int(digit - '0')}] = release
			}
		}
	}
	return set
}

func (s bifSet) has(f ast.FuncName, release int) bool {
	first, ok := s[f]
	return ok && first <= release
}

// IsOldTypeTest reports whether name/arity, as a whole guard test, is the
// obsolete spelling of is_name/arity. So float(X) there tests, and does not convert.
func IsOldTypeTest(name string, arity int) bool {
	switch name {
	case "atom", "binary", "float", "function", "integer", "list", "number", "pid", "port", "reference", "tuple":
		return arity == 1
	}
	return name == "record" && arity == 2
}

// isGuardOperator reports whether op may be applied in a guard. The
// short-circuit operators may too, but they are syntax, not functions.
func isGuardOperator(op string, arity int) bool {
	switch op {
	case "+", "-":
		return arity == 1 || arity == 2
	case "not", "bnot":
		return arity == 1
	case "*", "/", "div", "rem", "band", "bor", "bxor", "bsl", "bsr", "and", "or", "xor",
		"==", "/=", "=<", "<", ">=", ">", "=:=", "=/=":
		return arity == 2
	}
	return false
}
