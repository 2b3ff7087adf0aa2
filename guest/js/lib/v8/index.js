// The `v8` builtin: its serialisation format, and what can truly be said of this heap.
'use strict';

const native = require('ijfw:native');
const { nodeError, unsupported } = require('../core/errors');
const { totalmem } = require('../process/os');
const { DefaultDeserializer, Deserializer } = require('./deserializer');
const { setFlagsFromString } = require('./flags');
const { DefaultSerializer, Serializer } = require('./serializer');

/** @param {unknown} value */
function serialize(value) {
  const serializer = new DefaultSerializer();
  serializer.writeHeader();
  serializer.writeValue(value);
  return serializer.releaseBuffer();
}

/** @param {ArrayBufferView} bytes */
function deserialize(bytes) {
  const deserializer = new DefaultDeserializer(bytes);
  deserializer.readHeader();
  return deserializer.readValue();
}

function getHeapStatistics() {
  const [total, used] = [native.memorySize(), native.heapSize()];
  return {
    total_heap_size: total, total_heap_size_executable: 0, total_physical_size: total, total_available_size: totalmem() - used,
    used_heap_size: used, heap_size_limit: totalmem(), malloced_memory: used, peak_malloced_memory: total, does_zap_garbage: 0,
    number_of_native_contexts: 1, number_of_detached_contexts: 0, total_global_handles_size: 0, used_global_handles_size: 0, external_memory: 0,
  };
}

function notBuilding() {
  throw nodeError(Error, 'ERR_NOT_BUILDING_SNAPSHOT', 'Operation cannot be invoked when not building startup snapshot');
}

const hooks = ['createHook', 'onInit', 'onBefore', 'onAfter', 'onSettled'];

module.exports = {
  DefaultDeserializer, DefaultSerializer, Deserializer, Serializer, deserialize, getHeapStatistics, serialize, setFlagsFromString,
  promiseHooks: Object.fromEntries(hooks.map((name) => [name, () => { throw unsupported(`v8.promiseHooks.${name}`); }])),
  startupSnapshot: {
    addDeserializeCallback: notBuilding, addSerializeCallback: notBuilding, setDeserializeMainFunction: notBuilding, isBuildingSnapshot: () => 0,
  },
  // As in Node without NODE_V8_COVERAGE.
  stopCoverage() {},
  takeCoverage() {},
};
