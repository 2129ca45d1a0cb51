format_version: '2'
name: web
metrics:
- name: delay
  unit: milliseconds
  unit_abbrev: ms
  ignore_same_hash: true
- name: served  # requests in the time allowed
  type: Real
  bigger_is_better: true
- {name: outcome, type: Status}
- {name: hash, type: Hash}
run_fields:
- {name: major, order: true}
- {name: minor, order: true}
