package vm

import (
	"reflect"
	"strings"

	"github.com/dop251/goja"
	"github.com/dop251/goja/unistring"
)

// The formatter needs facts that goja's API does not give, so this file reads
// goja's private fields. TestConsoleMatchesWasm fails if an upgrade moves them.

// pairKind is goja's iterationKindKeyValue.
const pairKind = 2

// inner returns the struct that implements an object.
func inner(o *goja.Object) reflect.Value {
	return reflect.ValueOf(o).Elem().FieldByName("self").Elem().Elem()
}

// typeOf names the concrete type in an interface field.
func typeOf(field reflect.Value) string {
	return reflect.Indirect(field.Elem()).Type().Name()
}

func classOf(call goja.FunctionCall, rt *goja.Runtime) goja.Value {
	if o, ok := call.Argument(0).(*goja.Object); ok {
		return rt.ToValue(className(o))
	}
	return goja.Undefined()
}

// className returns an object's class under the name that QuickJS has for it.
func className(o *goja.Object) string {
	self := inner(o)
	switch self.Type().Name() {
	case "proxyObject":
		return "Proxy"
	case "Promise":
		return "Promise"
	case "mapObject":
		return "Map"
	case "setObject":
		return "Set"
	case "mapIterObject":
		return "Map Iterator"
	case "setIterObject":
		return "Set Iterator"
	case "weakMapObject":
		return "WeakMap"
	case "weakSetObject":
		return "WeakSet"
	case "arrayBufferObject":
		return "ArrayBuffer"
	case "dataViewObject":
		return "DataView"
	case "generatorObject":
		return "Generator"
	case "generatorFuncObject", "generatorMethodFuncObject":
		return "GeneratorFunction"
	case "asyncFuncObject", "asyncMethodFuncObject", "asyncArrowFuncObject":
		return "AsyncFunction"
	case "typedArrayObject":
		name := typeOf(self.FieldByName("typedArray"))
		return strings.ToUpper(name[:1]) + name[1:]
	case "primitiveValueObject":
		switch typeOf(self.FieldByName("pValue")) {
		case "valueBigInt":
			return "BigInt"
		case "Symbol":
			return "Symbol"
		}
	}
	if name := o.ClassName(); !strings.HasSuffix(name, " Iterator") {
		return name
	}
	return "Object"
}

func promiseDetails(rt *goja.Runtime, promise *goja.Promise) goja.Value {
	if promise.State() == goja.PromiseStatePending {
		return rt.NewArray(0)
	}
	return rt.NewArray(int(promise.State()), promise.Result())
}

func proxyDetails(rt *goja.Runtime, value goja.Value) goja.Value {
	o, ok := value.(*goja.Object)
	if !ok || className(o) != "Proxy" {
		return goja.Undefined()
	}
	proxy := o.Export().(goja.Proxy)
	if proxy.Target() == nil {
		return rt.NewArray(nil, nil)
	}
	return rt.NewArray(proxy.Target(), proxy.Handler())
}

// namedKeys lists an array's other properties without making a string of each index.
func namedKeys(array *goja.Object) []any {
	var keys []any
	for _, key := range inner(array).FieldByName("propNames").Seq2() {
		if name := unistring.String(key.String()).String(); name != "length" || className(array) != "Array" {
			keys = append(keys, name)
		}
	}
	return keys
}

// markIterator returns a function that puts an iterator of a Map or Set back to
// where it is now, and whether it yields pairs.
func markIterator(iterator *goja.Object) (rewind func(), pairs bool) {
	self := inner(iterator)
	pairs = self.FieldByName("kind").Int() == pairKind
	field := self.FieldByName("iter")
	if field.IsNil() {
		return func() {}, pairs
	}
	field = reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem()
	saved := reflect.New(field.Type().Elem())
	saved.Elem().Set(field.Elem())
	return func() { field.Set(saved) }, pairs
}
