BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('a8f7c2d654e9');
CREATE TABLE "assessments" (
	assessment_id VARCHAR(50) NOT NULL, 
	trace_id VARCHAR(50) NOT NULL, 
	name VARCHAR(250) NOT NULL, 
	assessment_type VARCHAR(20) NOT NULL, 
	value TEXT NOT NULL, 
	error TEXT, 
	created_timestamp BIGINT NOT NULL, 
	last_updated_timestamp BIGINT NOT NULL, 
	source_type VARCHAR(50) NOT NULL, 
	source_id VARCHAR(250), 
	run_id VARCHAR(32), 
	span_id VARCHAR(50), 
	rationale TEXT, 
	overrides VARCHAR(50), 
	valid BOOLEAN NOT NULL, 
	assessment_metadata TEXT, 
	experiment_id INTEGER, 
	trace_timestamp_ms BIGINT, 
	aggregate_value FLOAT, 
	is_numeric_value BOOLEAN DEFAULT 0 NOT NULL, 
	CONSTRAINT assessments_pk PRIMARY KEY (assessment_id), 
	CONSTRAINT fk_assessments_trace_id FOREIGN KEY(trace_id) REFERENCES trace_info (request_id) ON DELETE CASCADE
);
CREATE TABLE budget_policies (
	budget_policy_id VARCHAR(36) NOT NULL, 
	budget_unit VARCHAR(32) NOT NULL, 
	budget_amount FLOAT NOT NULL, 
	duration_unit VARCHAR(32) NOT NULL, 
	duration_value INTEGER NOT NULL, 
	target_scope VARCHAR(32) NOT NULL, 
	budget_action VARCHAR(32) NOT NULL, 
	created_by VARCHAR(255), 
	created_at BIGINT NOT NULL, 
	last_updated_by VARCHAR(255), 
	last_updated_at BIGINT NOT NULL, 
	workspace VARCHAR(63) DEFAULT 'default' NOT NULL, target_value VARCHAR(255), 
	CONSTRAINT budget_policies_pk PRIMARY KEY (budget_policy_id)
);
CREATE TABLE "datasets" (
	dataset_uuid VARCHAR(36) NOT NULL, 
	experiment_id INTEGER NOT NULL, 
	name VARCHAR(500) NOT NULL, 
	digest VARCHAR(36) NOT NULL, 
	dataset_source_type VARCHAR(36) NOT NULL, 
	dataset_source TEXT NOT NULL, 
	dataset_schema TEXT, 
	dataset_profile TEXT, 
	CONSTRAINT dataset_pk PRIMARY KEY (experiment_id, name, digest), 
	CONSTRAINT fk_datasets_experiment_id_experiments FOREIGN KEY(experiment_id) REFERENCES experiments (experiment_id) ON DELETE CASCADE
);
INSERT INTO "datasets" VALUES('a6954fa0caaa4bd591a9f57109075810',2,'tickets','1e0f10fa8177755b5eb5f569c0b127ff','code','{"tags": {}}',NULL,'{"num_rows": 3}');
INSERT INTO "datasets" VALUES('c1e0953a9fc74c4da7bcf91c3a2e8ec9',2,'tickets','06ee34e4cbdbad7a129450a442f6be1d','code','{"tags": {}}',NULL,'{"num_rows": 3}');
INSERT INTO "datasets" VALUES('4d49fa72cc514a8e836e955d264a9f20',2,'tickets','21e8fe802f94c157d0af696ef9ebf122','code','{"tags": {}}',NULL,'{"num_rows": 1}');
INSERT INTO "datasets" VALUES('779dd36f09ea47888907215862f3825b',2,'values','d9b954122b512cd5b72761f63c9940df','code','{"tags": {}}',NULL,'{"num_rows": 12}');
CREATE TABLE endpoint_bindings (
	endpoint_id VARCHAR(36) NOT NULL, 
	resource_type VARCHAR(50) NOT NULL, 
	resource_id VARCHAR(255) NOT NULL, 
	created_at BIGINT NOT NULL, 
	created_by VARCHAR(255), 
	last_updated_at BIGINT NOT NULL, 
	last_updated_by VARCHAR(255), display_name VARCHAR(255), 
	CONSTRAINT endpoint_bindings_pk PRIMARY KEY (endpoint_id, resource_type, resource_id), 
	CONSTRAINT fk_endpoint_bindings_endpoint_id FOREIGN KEY(endpoint_id) REFERENCES endpoints (endpoint_id) ON DELETE CASCADE
);
CREATE TABLE endpoint_model_mappings (
	mapping_id VARCHAR(36) NOT NULL, 
	endpoint_id VARCHAR(36) NOT NULL, 
	model_definition_id VARCHAR(36) NOT NULL, 
	weight FLOAT NOT NULL, 
	created_by VARCHAR(255), 
	created_at BIGINT NOT NULL, linkage_type VARCHAR(64) DEFAULT 'PRIMARY' NOT NULL, fallback_order INTEGER, 
	CONSTRAINT endpoint_model_mappings_pk PRIMARY KEY (mapping_id), 
	CONSTRAINT fk_endpoint_model_mappings_endpoint_id FOREIGN KEY(endpoint_id) REFERENCES endpoints (endpoint_id) ON DELETE CASCADE, 
	CONSTRAINT fk_endpoint_model_mappings_model_definition_id FOREIGN KEY(model_definition_id) REFERENCES model_definitions (model_definition_id)
);
CREATE TABLE endpoint_tags (
	"key" VARCHAR(250) NOT NULL, 
	value VARCHAR(5000), 
	endpoint_id VARCHAR(36) NOT NULL, 
	CONSTRAINT endpoint_tag_pk PRIMARY KEY ("key", endpoint_id), 
	CONSTRAINT fk_endpoint_tags_endpoint_id FOREIGN KEY(endpoint_id) REFERENCES endpoints (endpoint_id) ON DELETE CASCADE
);
CREATE TABLE "endpoints" (
	endpoint_id VARCHAR(36) NOT NULL, 
	name VARCHAR(255), 
	created_by VARCHAR(255), 
	created_at BIGINT NOT NULL, 
	last_updated_by VARCHAR(255), 
	last_updated_at BIGINT NOT NULL, 
	routing_strategy VARCHAR(64), 
	fallback_config_json TEXT, 
	experiment_id INTEGER, 
	usage_tracking BOOLEAN DEFAULT '0' NOT NULL, 
	workspace VARCHAR(63) DEFAULT 'default' NOT NULL, exclude_content BOOLEAN DEFAULT '0' NOT NULL, 
	CONSTRAINT endpoints_pk PRIMARY KEY (endpoint_id), 
	CONSTRAINT fk_endpoints_experiment_id FOREIGN KEY(experiment_id) REFERENCES experiments (experiment_id) ON DELETE SET NULL, 
	CONSTRAINT uq_endpoints_workspace_name UNIQUE (workspace, name)
);
CREATE TABLE entity_associations (
	association_id VARCHAR(36) NOT NULL, 
	source_type VARCHAR(36) NOT NULL, 
	source_id VARCHAR(36) NOT NULL, 
	destination_type VARCHAR(36) NOT NULL, 
	destination_id VARCHAR(36) NOT NULL, 
	created_time BIGINT, 
	CONSTRAINT entity_associations_pk PRIMARY KEY (source_type, source_id, destination_type, destination_id)
);
CREATE TABLE "evaluation_dataset_records" (
	dataset_record_id VARCHAR(36) NOT NULL, 
	dataset_id VARCHAR(36) NOT NULL, 
	inputs JSON NOT NULL, 
	expectations JSON, 
	tags JSON, 
	source JSON, 
	source_id VARCHAR(36), 
	source_type VARCHAR(255), 
	created_time BIGINT, 
	last_update_time BIGINT, 
	created_by VARCHAR(255), 
	last_updated_by VARCHAR(255), 
	input_hash VARCHAR(64) NOT NULL, outputs JSON, 
	CONSTRAINT evaluation_dataset_records_pk PRIMARY KEY (dataset_record_id), 
	CONSTRAINT fk_evaluation_dataset_records_dataset_id FOREIGN KEY(dataset_id) REFERENCES evaluation_datasets (dataset_id) ON DELETE CASCADE, 
	CONSTRAINT unique_dataset_input UNIQUE (dataset_id, input_hash)
);
CREATE TABLE evaluation_dataset_tags (
	dataset_id VARCHAR(36) NOT NULL, 
	"key" VARCHAR(255) NOT NULL, 
	value VARCHAR(5000), 
	CONSTRAINT evaluation_dataset_tags_pk PRIMARY KEY (dataset_id, "key"), 
	CONSTRAINT fk_evaluation_dataset_tags_dataset_id FOREIGN KEY(dataset_id) REFERENCES evaluation_datasets (dataset_id) ON DELETE CASCADE
);
CREATE TABLE "evaluation_datasets" (
	dataset_id VARCHAR(36) NOT NULL, 
	name VARCHAR(255) NOT NULL, 
	schema TEXT, 
	profile TEXT, 
	digest VARCHAR(64), 
	created_time BIGINT, 
	last_update_time BIGINT, 
	created_by VARCHAR(255), 
	last_updated_by VARCHAR(255), 
	workspace VARCHAR(63) DEFAULT 'default' NOT NULL, 
	CONSTRAINT evaluation_datasets_pk PRIMARY KEY (dataset_id)
);
CREATE TABLE "experiment_tags" (
	"key" VARCHAR(250) NOT NULL, 
	value TEXT, 
	experiment_id INTEGER NOT NULL, 
	CONSTRAINT experiment_tag_pk PRIMARY KEY ("key", experiment_id), 
	FOREIGN KEY(experiment_id) REFERENCES experiments (experiment_id)
);
INSERT INTO "experiment_tags" VALUES('tracking.format','1',1);
INSERT INTO "experiment_tags" VALUES('mlflow.note.content','The split registry, lineage and baselines of every tracked experiment. **Do not delete or edit these runs.**',1);
INSERT INTO "experiment_tags" VALUES('tracking.root','3d5a36a57fc64c98928daee244c726d1',1);
INSERT INTO "experiment_tags" VALUES('tracking.registry','3d5a36a57fc64c98928daee244c726d1',2);
INSERT INTO "experiment_tags" VALUES('tracking.checkpoint','a44734ea9cb949c9e21df40d5edbb4db',1);
INSERT INTO "experiment_tags" VALUES('mlflow.sharedViewState.tracking-232b33083569','{"name": "Test results: tickets test 1e0f10fa, exact ebbba2eb", "createdAt": 1799105608350, "state": "{\"searchFilter\": \"params.`dataset.hash` = ''1e0f10fa8177755b5eb5f569c0b127ff7d1658105189ee3f106bf46f7762faa7'' and params.`metric.version` LIKE ''ebbba2eb'' and tags.`tracking.kind` = ''evaluation''\", \"orderByKey\": \"metrics.`score`\", \"orderByAsc\": false, \"selectedColumns\": [\"metrics.`score`\", \"metrics.`score_without_near`\", \"tags.`tracking.optimization`\", \"params.`metric.version`\", \"attributes.`Dataset`\", \"tags.`tracking.split`\", \"tags.`tracking.selection`\"], \"columnOrder\": [\"metrics.`score`\", \"metrics.`score_without_near`\", \"tags.`tracking.optimization`\", \"params.`metric.version`\", \"attributes.`Dataset`\", \"tags.`tracking.split`\", \"tags.`tracking.selection`\"], \"columnWidths\": {\"metrics.`score`\": 90, \"metrics.`score_without_near`\": 154, \"tags.`tracking.optimization`\": 165, \"params.`metric.version`\": 126, \"attributes.`Dataset`\": 165, \"tags.`tracking.split`\": 126, \"tags.`tracking.selection`\": 154}}"}',2);
INSERT INTO "experiment_tags" VALUES('mlflow.sharedViewState.tracking-everything','{"name": "All runs, nested, newest first", "createdAt": 1799105608350, "state": "{\"searchFilter\": \"\", \"orderByKey\": \"attributes.start_time\", \"orderByAsc\": false, \"selectedColumns\": [\"metrics.`score`\", \"metrics.`minibatch/score`\", \"metrics.`train/score`\", \"metrics.`score_without_near`\", \"params.`metric.version`\", \"attributes.`Dataset`\", \"tags.`tracking.split`\", \"tags.`tracking.selection`\", \"metrics.`axis/intent`\", \"metrics.`axis/team`\", \"params.`model`\"], \"columnOrder\": [\"metrics.`score`\", \"metrics.`minibatch/score`\", \"metrics.`train/score`\", \"metrics.`score_without_near`\", \"params.`metric.version`\", \"attributes.`Dataset`\", \"tags.`tracking.split`\", \"tags.`tracking.selection`\", \"metrics.`axis/intent`\", \"metrics.`axis/team`\", \"params.`model`\"], \"columnWidths\": {\"metrics.`score`\": 90, \"metrics.`minibatch/score`\": 133, \"metrics.`train/score`\": 105, \"metrics.`score_without_near`\": 154, \"params.`metric.version`\": 126, \"attributes.`Dataset`\": 165, \"tags.`tracking.split`\": 126, \"tags.`tracking.selection`\": 154, \"metrics.`axis/intent`\": 105, \"metrics.`axis/team`\": 91, \"params.`model`\": 165}}"}',2);
INSERT INTO "experiment_tags" VALUES('mlflow.evaluation.baselineRunId','{"runUuid": "f6249f7a69dc4952936ffff3378b369e"}',2);
INSERT INTO "experiment_tags" VALUES('mlflow.sharedViewState.tracking-baselines','{"name": "Baselines, newest first", "createdAt": 1799105608369, "state": "{\"searchFilter\": \"tags.`tracking.baseline` != ''''\", \"orderByKey\": \"attributes.start_time\", \"orderByAsc\": false, \"selectedColumns\": [\"tags.`tracking.baseline`\", \"metrics.`score`\", \"metrics.`score_without_near`\", \"params.`metric.version`\", \"attributes.`Dataset`\", \"tags.`tracking.split`\", \"tags.`tracking.selection`\", \"metrics.`axis/intent`\", \"metrics.`axis/team`\", \"params.`model`\"], \"columnOrder\": [\"tags.`tracking.baseline`\", \"metrics.`score`\", \"metrics.`score_without_near`\", \"params.`metric.version`\", \"attributes.`Dataset`\", \"tags.`tracking.split`\", \"tags.`tracking.selection`\", \"metrics.`axis/intent`\", \"metrics.`axis/team`\", \"params.`model`\"], \"columnWidths\": {\"tags.`tracking.baseline`\": 165, \"metrics.`score`\": 90, \"metrics.`score_without_near`\": 154, \"params.`metric.version`\": 126, \"attributes.`Dataset`\": 165, \"tags.`tracking.split`\": 126, \"tags.`tracking.selection`\": 154, \"metrics.`axis/intent`\": 105, \"metrics.`axis/team`\": 91, \"params.`model`\": 165}}"}',2);
INSERT INTO "experiment_tags" VALUES('mlflow.sharedViewState.tracking-6e9d6a948b4c','{"name": "Test results: tickets test 1e0f10fa, quality 1+340025fb", "createdAt": 1799105608406, "state": "{\"searchFilter\": \"params.`dataset.hash` = ''1e0f10fa8177755b5eb5f569c0b127ff7d1658105189ee3f106bf46f7762faa7'' and params.`metric.version` LIKE ''1+340025fb'' and tags.`tracking.kind` = ''evaluation''\", \"orderByKey\": \"metrics.`score`\", \"orderByAsc\": false, \"selectedColumns\": [\"metrics.`score`\", \"metrics.`score_without_near`\", \"metrics.`axis/intent`\", \"metrics.`axis/team`\", \"tags.`tracking.optimization`\", \"params.`metric.version`\", \"attributes.`Dataset`\", \"tags.`tracking.split`\", \"tags.`tracking.selection`\"], \"columnOrder\": [\"metrics.`score`\", \"metrics.`score_without_near`\", \"metrics.`axis/intent`\", \"metrics.`axis/team`\", \"tags.`tracking.optimization`\", \"params.`metric.version`\", \"attributes.`Dataset`\", \"tags.`tracking.split`\", \"tags.`tracking.selection`\"], \"columnWidths\": {\"metrics.`score`\": 90, \"metrics.`score_without_near`\": 154, \"metrics.`axis/intent`\": 105, \"metrics.`axis/team`\": 91, \"tags.`tracking.optimization`\": 165, \"params.`metric.version`\": 126, \"attributes.`Dataset`\": 165, \"tags.`tracking.split`\": 126, \"tags.`tracking.selection`\": 154}}"}',2);
INSERT INTO "experiment_tags" VALUES('mlflow.note.content','Mixed metric versions: scores of different colours can''t be compared. Each ranking under Views holds one version.

```
blue: exact ebbba2eb
orange: quality 1+340025fb
green: <lambda> 88652f17
pink: <lambda> 47555b9b
```',2);
INSERT INTO "experiment_tags" VALUES('mlflow.sharedViewState.tracking-e4e16c1be28b','{"name": "Trials: tickets val 06ee34e4, exact ebbba2eb", "createdAt": 1799105608586, "state": "{\"searchFilter\": \"params.`dataset.hash` = ''06ee34e4cbdbad7a129450a442f6be1d1b0d3de9589598c010f9a2fd4b0cc94c'' and params.`metric.version` LIKE ''ebbba2eb'' and tags.`tracking.kind` != ''evaluation''\", \"orderByKey\": \"metrics.`score`\", \"orderByAsc\": false, \"selectedColumns\": [\"metrics.`score`\", \"metrics.`score_without_near`\", \"tags.`tracking.optimization`\", \"params.`demos`\", \"params.`seed`\", \"params.`metric.version`\", \"attributes.`Dataset`\", \"tags.`tracking.split`\", \"tags.`tracking.selection`\"], \"columnOrder\": [\"metrics.`score`\", \"metrics.`score_without_near`\", \"tags.`tracking.optimization`\", \"params.`demos`\", \"params.`seed`\", \"params.`metric.version`\", \"attributes.`Dataset`\", \"tags.`tracking.split`\", \"tags.`tracking.selection`\"], \"columnWidths\": {\"metrics.`score`\": 90, \"metrics.`score_without_near`\": 154, \"tags.`tracking.optimization`\": 165, \"params.`demos`\": 120, \"params.`seed`\": 120, \"params.`metric.version`\": 126, \"attributes.`Dataset`\": 165, \"tags.`tracking.split`\": 126, \"tags.`tracking.selection`\": 154}}"}',2);
INSERT INTO "experiment_tags" VALUES('mlflow.sharedViewState.tracking-b77a3a889aa8','{"name": "Trials: tickets val 06ee34e4, quality 1+340025fb", "createdAt": 1799105608697, "state": "{\"searchFilter\": \"params.`dataset.hash` = ''06ee34e4cbdbad7a129450a442f6be1d1b0d3de9589598c010f9a2fd4b0cc94c'' and params.`metric.version` LIKE ''1+340025fb'' and tags.`tracking.kind` != ''evaluation''\", \"orderByKey\": \"metrics.`score`\", \"orderByAsc\": false, \"selectedColumns\": [\"metrics.`score`\", \"metrics.`score_without_near`\", \"metrics.`axis/intent`\", \"metrics.`axis/team`\", \"tags.`tracking.optimization`\", \"params.`demos`\", \"params.`seed`\", \"params.`metric.version`\", \"attributes.`Dataset`\", \"tags.`tracking.split`\", \"tags.`tracking.selection`\"], \"columnOrder\": [\"metrics.`score`\", \"metrics.`score_without_near`\", \"metrics.`axis/intent`\", \"metrics.`axis/team`\", \"tags.`tracking.optimization`\", \"params.`demos`\", \"params.`seed`\", \"params.`metric.version`\", \"attributes.`Dataset`\", \"tags.`tracking.split`\", \"tags.`tracking.selection`\"], \"columnWidths\": {\"metrics.`score`\": 90, \"metrics.`score_without_near`\": 154, \"metrics.`axis/intent`\": 105, \"metrics.`axis/team`\": 91, \"tags.`tracking.optimization`\": 165, \"params.`demos`\": 120, \"params.`seed`\": 120, \"params.`metric.version`\": 126, \"attributes.`Dataset`\": 165, \"tags.`tracking.split`\": 126, \"tags.`tracking.selection`\": 154}}"}',2);
INSERT INTO "experiment_tags" VALUES('mlflow.sharedViewState.tracking-ef236104e697','{"name": "Other results: values val d9b95412, <lambda> 47555b9b", "createdAt": 1799105609013, "state": "{\"searchFilter\": \"params.`dataset.hash` = ''d9b954122b512cd5b72761f63c9940dfb100460406cb4c7e7157e93fb9c06336'' and params.`metric.version` LIKE ''47555b9b'' and tags.`tracking.kind` = ''evaluation''\", \"orderByKey\": \"metrics.`score`\", \"orderByAsc\": false, \"selectedColumns\": [\"metrics.`score`\", \"metrics.`score_without_near`\", \"tags.`tracking.optimization`\", \"params.`metric.version`\", \"attributes.`Dataset`\", \"tags.`tracking.split`\", \"tags.`tracking.selection`\"], \"columnOrder\": [\"metrics.`score`\", \"metrics.`score_without_near`\", \"tags.`tracking.optimization`\", \"params.`metric.version`\", \"attributes.`Dataset`\", \"tags.`tracking.split`\", \"tags.`tracking.selection`\"], \"columnWidths\": {\"metrics.`score`\": 90, \"metrics.`score_without_near`\": 154, \"tags.`tracking.optimization`\": 165, \"params.`metric.version`\": 126, \"attributes.`Dataset`\": 165, \"tags.`tracking.split`\": 126, \"tags.`tracking.selection`\": 154}}"}',2);
CREATE TABLE "experiments" (
	experiment_id INTEGER NOT NULL, 
	name VARCHAR(256) NOT NULL, 
	artifact_location VARCHAR(256), 
	lifecycle_stage VARCHAR(32), 
	creation_time BIGINT, 
	last_update_time BIGINT, 
	workspace VARCHAR(63) DEFAULT 'default' NOT NULL, 
	CONSTRAINT experiment_pk PRIMARY KEY (experiment_id), 
	CONSTRAINT experiments_lifecycle_stage CHECK (lifecycle_stage IN ('active', 'deleted')), 
	CONSTRAINT uq_experiments_workspace_name UNIQUE (workspace, name)
);
INSERT INTO "experiments" VALUES(0,'Default','mlruns/0','active',1799105608131,1799105608131,'default');
INSERT INTO "experiments" VALUES(1,'tracking-registry','mlartifacts/7a03ac5f03f7','active',1799105608142,1799105608142,'default');
INSERT INTO "experiments" VALUES(2,'tickets','mlartifacts/81774d3f0748','active',1799105608187,1799105608187,'default');
CREATE TABLE guardrail_configs (
	endpoint_id VARCHAR(36) NOT NULL, 
	guardrail_id VARCHAR(36) NOT NULL, 
	execution_order INTEGER, 
	created_by VARCHAR(255), 
	created_at BIGINT NOT NULL, 
	workspace VARCHAR(63) DEFAULT 'default' NOT NULL, 
	CONSTRAINT guardrail_configs_pk PRIMARY KEY (endpoint_id, guardrail_id), 
	CONSTRAINT fk_guardrail_configs_endpoint_id FOREIGN KEY(endpoint_id) REFERENCES endpoints (endpoint_id) ON DELETE CASCADE, 
	CONSTRAINT fk_guardrail_configs_guardrail_id FOREIGN KEY(guardrail_id) REFERENCES guardrails (guardrail_id) ON DELETE CASCADE
);
CREATE TABLE guardrails (
	guardrail_id VARCHAR(36) NOT NULL, 
	name VARCHAR(255) NOT NULL, 
	scorer_id VARCHAR(36) NOT NULL, 
	scorer_version INTEGER NOT NULL, 
	stage VARCHAR(32) NOT NULL, 
	action VARCHAR(32) NOT NULL, 
	action_endpoint_id VARCHAR(36), 
	created_by VARCHAR(255), 
	created_at BIGINT NOT NULL, 
	last_updated_by VARCHAR(255), 
	last_updated_at BIGINT NOT NULL, 
	workspace VARCHAR(63) DEFAULT 'default' NOT NULL, 
	CONSTRAINT guardrails_pk PRIMARY KEY (guardrail_id), 
	CONSTRAINT fk_guardrails_scorer_version FOREIGN KEY(scorer_id, scorer_version) REFERENCES scorer_versions (scorer_id, scorer_version), 
	CONSTRAINT fk_guardrails_action_endpoint_id FOREIGN KEY(action_endpoint_id) REFERENCES endpoints (endpoint_id) ON DELETE SET NULL
);
CREATE TABLE input_tags (
	input_uuid VARCHAR(36) NOT NULL, 
	name VARCHAR(255) NOT NULL, 
	value VARCHAR(500) NOT NULL, 
	CONSTRAINT input_tags_pk PRIMARY KEY (input_uuid, name)
);
INSERT INTO "input_tags" VALUES('c022faf3b1214c0d852dc4ffdc165461','mlflow.data.context','test');
INSERT INTO "input_tags" VALUES('2b290936b34e431d93ae771bdeb6fac0','mlflow.data.context','test');
INSERT INTO "input_tags" VALUES('75c9fdc67e1a4fa4b515e99c38bad220','mlflow.data.context','val');
INSERT INTO "input_tags" VALUES('cfe8a870472448ff97d3bb271522faba','mlflow.data.context','val');
INSERT INTO "input_tags" VALUES('6dd0469c93204eee93f6b15f8cbbcec6','mlflow.data.context','val');
INSERT INTO "input_tags" VALUES('89682a3ac18a4500809a56c890cbe026','mlflow.data.context','val');
INSERT INTO "input_tags" VALUES('727186d0dbf04afc9136bf6c2d3b5b28','mlflow.data.context','val');
INSERT INTO "input_tags" VALUES('258c8d4bec42427ba5859e74e515376c','mlflow.data.context','val');
INSERT INTO "input_tags" VALUES('26fc39de5acf4fb99787a7588628b345','mlflow.data.context','val');
INSERT INTO "input_tags" VALUES('46013b9a11424e72a1bc44c4c2b1e84d','mlflow.data.context','val');
INSERT INTO "input_tags" VALUES('8f43bff875c94119a28ccd65bbb31a7a','mlflow.data.context','val');
INSERT INTO "input_tags" VALUES('74b4a14b946e44c983e9435134a92be4','mlflow.data.context','train');
INSERT INTO "input_tags" VALUES('8e6e6a80cc6f49b2a8ab22325c24df51','mlflow.data.context','val');
INSERT INTO "input_tags" VALUES('101c56d6268147039f1e22adf17654ab','mlflow.data.context','val');
CREATE TABLE inputs (
	input_uuid VARCHAR(36) NOT NULL, 
	source_type VARCHAR(36) NOT NULL, 
	source_id VARCHAR(36) NOT NULL, 
	destination_type VARCHAR(36) NOT NULL, 
	destination_id VARCHAR(36) NOT NULL, step BIGINT DEFAULT '0' NOT NULL, 
	CONSTRAINT inputs_pk PRIMARY KEY (source_type, source_id, destination_type, destination_id)
);
INSERT INTO "inputs" VALUES('c022faf3b1214c0d852dc4ffdc165461','DATASET','a6954fa0caaa4bd591a9f57109075810','RUN','f6249f7a69dc4952936ffff3378b369e',0);
INSERT INTO "inputs" VALUES('2b290936b34e431d93ae771bdeb6fac0','DATASET','a6954fa0caaa4bd591a9f57109075810','RUN','4fa5042a132f4879a8e3cca9a39ce7e3',0);
INSERT INTO "inputs" VALUES('75c9fdc67e1a4fa4b515e99c38bad220','DATASET','c1e0953a9fc74c4da7bcf91c3a2e8ec9','RUN','f4c788c812e2422b874edb6c0dbb7933',0);
INSERT INTO "inputs" VALUES('cfe8a870472448ff97d3bb271522faba','DATASET','c1e0953a9fc74c4da7bcf91c3a2e8ec9','RUN','3d6b7e2e9a994b31b3f17bf2c634e7aa',0);
INSERT INTO "inputs" VALUES('6dd0469c93204eee93f6b15f8cbbcec6','DATASET','c1e0953a9fc74c4da7bcf91c3a2e8ec9','RUN','e738c429cb314b2dae4b1bab5c82d64b',0);
INSERT INTO "inputs" VALUES('89682a3ac18a4500809a56c890cbe026','DATASET','c1e0953a9fc74c4da7bcf91c3a2e8ec9','RUN','131e9793254f4d90abbcde8f9b4bd203',0);
INSERT INTO "inputs" VALUES('727186d0dbf04afc9136bf6c2d3b5b28','DATASET','c1e0953a9fc74c4da7bcf91c3a2e8ec9','RUN','37f5f1a981a1400fbe70e5653bf55c2e',0);
INSERT INTO "inputs" VALUES('258c8d4bec42427ba5859e74e515376c','DATASET','c1e0953a9fc74c4da7bcf91c3a2e8ec9','RUN','22498b5e19f540648a2fe0a4ba9b9728',0);
INSERT INTO "inputs" VALUES('26fc39de5acf4fb99787a7588628b345','DATASET','c1e0953a9fc74c4da7bcf91c3a2e8ec9','RUN','7eca1dc8ab75438e9ac24284ae8bfa73',0);
INSERT INTO "inputs" VALUES('46013b9a11424e72a1bc44c4c2b1e84d','DATASET','c1e0953a9fc74c4da7bcf91c3a2e8ec9','RUN','05bceb80a62e4b5aade58ff4f183d857',0);
INSERT INTO "inputs" VALUES('8f43bff875c94119a28ccd65bbb31a7a','DATASET','c1e0953a9fc74c4da7bcf91c3a2e8ec9','RUN','45a3e1168e9643f581a0fa95d726e215',0);
INSERT INTO "inputs" VALUES('74b4a14b946e44c983e9435134a92be4','DATASET','4d49fa72cc514a8e836e955d264a9f20','RUN','87fd457db0af4cbcb51ff74a38e2e029',0);
INSERT INTO "inputs" VALUES('8e6e6a80cc6f49b2a8ab22325c24df51','DATASET','c1e0953a9fc74c4da7bcf91c3a2e8ec9','RUN','8a53b64d588149549618bde818f00a78',0);
INSERT INTO "inputs" VALUES('101c56d6268147039f1e22adf17654ab','DATASET','779dd36f09ea47888907215862f3825b','RUN','dff22947b1f74a15a06d296d90750749',0);
CREATE TABLE issue_categories (
	issue_id VARCHAR(36) NOT NULL, 
	category_hash VARCHAR(64) NOT NULL, 
	category TEXT NOT NULL, 
	CONSTRAINT issue_categories_pk PRIMARY KEY (issue_id, category_hash), 
	CONSTRAINT fk_issue_categories_issue_id FOREIGN KEY(issue_id) REFERENCES issues (issue_id) ON DELETE CASCADE
);
CREATE TABLE issues (
	issue_id VARCHAR(36) NOT NULL, 
	experiment_id INTEGER NOT NULL, 
	name VARCHAR(250) NOT NULL, 
	description TEXT NOT NULL, 
	status VARCHAR(50) NOT NULL, 
	severity VARCHAR(50), 
	root_causes TEXT, 
	source_run_id VARCHAR(32), 
	categories TEXT, 
	created_timestamp BIGINT NOT NULL, 
	last_updated_timestamp BIGINT NOT NULL, 
	created_by VARCHAR(255), last_seen_timestamp BIGINT, last_updated_by VARCHAR(255), metadata TEXT, 
	CONSTRAINT issues_pk PRIMARY KEY (issue_id), 
	CONSTRAINT fk_issues_experiment_id FOREIGN KEY(experiment_id) REFERENCES experiments (experiment_id) ON DELETE CASCADE, 
	CONSTRAINT fk_issues_source_run_id FOREIGN KEY(source_run_id) REFERENCES runs (run_uuid) ON DELETE SET NULL
);
CREATE TABLE job_locks (
	lock_key VARCHAR(255) NOT NULL, 
	job_id VARCHAR(36) NOT NULL, 
	acquired_at BIGINT NOT NULL, 
	CONSTRAINT job_locks_pk PRIMARY KEY (lock_key), 
	CONSTRAINT fk_job_locks_job_id FOREIGN KEY(job_id) REFERENCES jobs (id) ON DELETE CASCADE
);
CREATE TABLE "jobs" (
	id VARCHAR(36) NOT NULL, 
	creation_time BIGINT NOT NULL, 
	job_name VARCHAR(500) NOT NULL, 
	params TEXT NOT NULL, 
	timeout FLOAT, 
	status INTEGER NOT NULL, 
	result TEXT, 
	retry_count INTEGER NOT NULL, 
	last_update_time BIGINT NOT NULL, 
	workspace VARCHAR(63) DEFAULT 'default' NOT NULL, status_details JSON, creator VARCHAR(255), executor_backend VARCHAR(255), lease_expires_at BIGINT, status_message TEXT, progress JSON, progress_updated_at BIGINT, token_hash VARCHAR(64), scoped_permissions JSON, next_attempt_at BIGINT, 
	CONSTRAINT jobs_pk PRIMARY KEY (id)
);
CREATE TABLE label_schemas (
	schema_id VARCHAR(36) NOT NULL, 
	experiment_id INTEGER NOT NULL, 
	name VARCHAR(250) NOT NULL, 
	type VARCHAR(16) NOT NULL, 
	instruction TEXT, 
	enable_comment BOOLEAN DEFAULT '0' NOT NULL, 
	input_type VARCHAR(32) NOT NULL, 
	input_config TEXT NOT NULL, 
	created_by VARCHAR(255), 
	created_time BIGINT NOT NULL, 
	last_update_time BIGINT NOT NULL, 
	is_default BOOLEAN DEFAULT 0 NOT NULL, 
	CONSTRAINT label_schemas_pk PRIMARY KEY (schema_id), 
	CONSTRAINT fk_label_schemas_experiment_id FOREIGN KEY(experiment_id) REFERENCES experiments (experiment_id) ON DELETE CASCADE, 
	CONSTRAINT uq_label_schemas_exp_name UNIQUE (experiment_id, name)
);
CREATE TABLE "latest_metrics" (
	"key" VARCHAR(250) NOT NULL, 
	value FLOAT NOT NULL, 
	timestamp BIGINT, 
	step BIGINT NOT NULL, 
	is_nan BOOLEAN NOT NULL, 
	run_uuid VARCHAR(32) NOT NULL, 
	CONSTRAINT latest_metric_pk PRIMARY KEY ("key", run_uuid), 
	FOREIGN KEY(run_uuid) REFERENCES runs (run_uuid), 
	CHECK (is_nan IN (0, 1))
);
INSERT INTO "latest_metrics" VALUES('score',0.0,1799105608332,0,0,'f6249f7a69dc4952936ffff3378b369e');
INSERT INTO "latest_metrics" VALUES('pass_rate',0.0,1799105608332,0,0,'f6249f7a69dc4952936ffff3378b369e');
INSERT INTO "latest_metrics" VALUES('score_low',0.0,1799105608332,0,0,'f6249f7a69dc4952936ffff3378b369e');
INSERT INTO "latest_metrics" VALUES('score_high',5.61497031755045505896e-01,1799105608332,0,0,'f6249f7a69dc4952936ffff3378b369e');
INSERT INTO "latest_metrics" VALUES('rows',3.0,1799105608332,0,0,'f6249f7a69dc4952936ffff3378b369e');
INSERT INTO "latest_metrics" VALUES('errors',0.0,1799105608332,0,0,'f6249f7a69dc4952936ffff3378b369e');
INSERT INTO "latest_metrics" VALUES('latency',7.02453699977922951802e-03,1799105608332,0,0,'f6249f7a69dc4952936ffff3378b369e');
INSERT INTO "latest_metrics" VALUES('calls',3.0,1799105608332,0,0,'f6249f7a69dc4952936ffff3378b369e');
INSERT INTO "latest_metrics" VALUES('tokens',385.0,1799105608332,0,0,'f6249f7a69dc4952936ffff3378b369e');
INSERT INTO "latest_metrics" VALUES('score',6.66666666666666657414e-02,1799105608380,0,0,'4fa5042a132f4879a8e3cca9a39ce7e3');
INSERT INTO "latest_metrics" VALUES('axis/intent',0.0,1799105608380,0,0,'4fa5042a132f4879a8e3cca9a39ce7e3');
INSERT INTO "latest_metrics" VALUES('axis/team',3.33333333333333314829e-01,1799105608380,0,0,'4fa5042a132f4879a8e3cca9a39ce7e3');
INSERT INTO "latest_metrics" VALUES('pass_rate',0.0,1799105608380,0,0,'4fa5042a132f4879a8e3cca9a39ce7e3');
INSERT INTO "latest_metrics" VALUES('score_low',0.0,1799105608380,0,0,'4fa5042a132f4879a8e3cca9a39ce7e3');
INSERT INTO "latest_metrics" VALUES('score_high',3.7017684864996430738e-01,1799105608380,0,0,'4fa5042a132f4879a8e3cca9a39ce7e3');
INSERT INTO "latest_metrics" VALUES('rows',3.0,1799105608380,0,0,'4fa5042a132f4879a8e3cca9a39ce7e3');
INSERT INTO "latest_metrics" VALUES('errors',0.0,1799105608380,0,0,'4fa5042a132f4879a8e3cca9a39ce7e3');
INSERT INTO "latest_metrics" VALUES('latency',7.02453699977922951802e-03,1799105608380,0,0,'4fa5042a132f4879a8e3cca9a39ce7e3');
INSERT INTO "latest_metrics" VALUES('calls',0.0,1799105608380,0,0,'4fa5042a132f4879a8e3cca9a39ce7e3');
INSERT INTO "latest_metrics" VALUES('tokens',0.0,1799105608380,0,0,'4fa5042a132f4879a8e3cca9a39ce7e3');
INSERT INTO "latest_metrics" VALUES('cost',0.0,1799105608380,0,0,'4fa5042a132f4879a8e3cca9a39ce7e3');
INSERT INTO "latest_metrics" VALUES('score',0.0,1799105608447,0,0,'3d6b7e2e9a994b31b3f17bf2c634e7aa');
INSERT INTO "latest_metrics" VALUES('pass_rate',0.0,1799105608447,0,0,'3d6b7e2e9a994b31b3f17bf2c634e7aa');
INSERT INTO "latest_metrics" VALUES('score_low',0.0,1799105608447,0,0,'3d6b7e2e9a994b31b3f17bf2c634e7aa');
INSERT INTO "latest_metrics" VALUES('score_high',5.61497031755045505896e-01,1799105608447,0,0,'3d6b7e2e9a994b31b3f17bf2c634e7aa');
INSERT INTO "latest_metrics" VALUES('rows',3.0,1799105608447,0,0,'3d6b7e2e9a994b31b3f17bf2c634e7aa');
INSERT INTO "latest_metrics" VALUES('errors',0.0,1799105608447,0,0,'3d6b7e2e9a994b31b3f17bf2c634e7aa');
INSERT INTO "latest_metrics" VALUES('latency',1.44415400003102445576e-03,1799105608447,0,0,'3d6b7e2e9a994b31b3f17bf2c634e7aa');
INSERT INTO "latest_metrics" VALUES('calls',3.0,1799105608447,0,0,'3d6b7e2e9a994b31b3f17bf2c634e7aa');
INSERT INTO "latest_metrics" VALUES('tokens',390.0,1799105608447,0,0,'3d6b7e2e9a994b31b3f17bf2c634e7aa');
INSERT INTO "latest_metrics" VALUES('score',0.0,1799105608470,0,0,'e738c429cb314b2dae4b1bab5c82d64b');
INSERT INTO "latest_metrics" VALUES('pass_rate',0.0,1799105608470,0,0,'e738c429cb314b2dae4b1bab5c82d64b');
INSERT INTO "latest_metrics" VALUES('score_low',0.0,1799105608470,0,0,'e738c429cb314b2dae4b1bab5c82d64b');
INSERT INTO "latest_metrics" VALUES('score_high',5.61497031755045505896e-01,1799105608470,0,0,'e738c429cb314b2dae4b1bab5c82d64b');
INSERT INTO "latest_metrics" VALUES('rows',3.0,1799105608470,0,0,'e738c429cb314b2dae4b1bab5c82d64b');
INSERT INTO "latest_metrics" VALUES('errors',0.0,1799105608470,0,0,'e738c429cb314b2dae4b1bab5c82d64b');
INSERT INTO "latest_metrics" VALUES('latency',3.67320299998633937113e-03,1799105608470,0,0,'e738c429cb314b2dae4b1bab5c82d64b');
INSERT INTO "latest_metrics" VALUES('calls',3.0,1799105608470,0,0,'e738c429cb314b2dae4b1bab5c82d64b');
INSERT INTO "latest_metrics" VALUES('tokens',474.0,1799105608470,0,0,'e738c429cb314b2dae4b1bab5c82d64b');
INSERT INTO "latest_metrics" VALUES('score',0.0,1799105608498,0,0,'131e9793254f4d90abbcde8f9b4bd203');
INSERT INTO "latest_metrics" VALUES('pass_rate',0.0,1799105608498,0,0,'131e9793254f4d90abbcde8f9b4bd203');
INSERT INTO "latest_metrics" VALUES('score_low',0.0,1799105608498,0,0,'131e9793254f4d90abbcde8f9b4bd203');
INSERT INTO "latest_metrics" VALUES('score_high',5.61497031755045505896e-01,1799105608498,0,0,'131e9793254f4d90abbcde8f9b4bd203');
INSERT INTO "latest_metrics" VALUES('rows',3.0,1799105608498,0,0,'131e9793254f4d90abbcde8f9b4bd203');
INSERT INTO "latest_metrics" VALUES('errors',0.0,1799105608498,0,0,'131e9793254f4d90abbcde8f9b4bd203');
INSERT INTO "latest_metrics" VALUES('latency',1.41354466632037656381e-03,1799105608498,0,0,'131e9793254f4d90abbcde8f9b4bd203');
INSERT INTO "latest_metrics" VALUES('calls',3.0,1799105608498,0,0,'131e9793254f4d90abbcde8f9b4bd203');
INSERT INTO "latest_metrics" VALUES('tokens',471.0,1799105608498,0,0,'131e9793254f4d90abbcde8f9b4bd203');
INSERT INTO "latest_metrics" VALUES('score',0.0,1799105608554,0,0,'f4c788c812e2422b874edb6c0dbb7933');
INSERT INTO "latest_metrics" VALUES('pass_rate',0.0,1799105608554,0,0,'f4c788c812e2422b874edb6c0dbb7933');
INSERT INTO "latest_metrics" VALUES('score_low',0.0,1799105608554,0,0,'f4c788c812e2422b874edb6c0dbb7933');
INSERT INTO "latest_metrics" VALUES('score_high',5.61497031755045505896e-01,1799105608554,0,0,'f4c788c812e2422b874edb6c0dbb7933');
INSERT INTO "latest_metrics" VALUES('rows',3.0,1799105608554,0,0,'f4c788c812e2422b874edb6c0dbb7933');
INSERT INTO "latest_metrics" VALUES('errors',0.0,1799105608554,0,0,'f4c788c812e2422b874edb6c0dbb7933');
INSERT INTO "latest_metrics" VALUES('latency',1.44415400003102445576e-03,1799105608554,0,0,'f4c788c812e2422b874edb6c0dbb7933');
INSERT INTO "latest_metrics" VALUES('calls',13.0,1799105608554,0,0,'f4c788c812e2422b874edb6c0dbb7933');
INSERT INTO "latest_metrics" VALUES('tokens',1929.0,1799105608554,0,0,'f4c788c812e2422b874edb6c0dbb7933');
INSERT INTO "latest_metrics" VALUES('best_score',0.0,1799105608554,3,0,'f4c788c812e2422b874edb6c0dbb7933');
INSERT INTO "latest_metrics" VALUES('trials',3.0,1799105608554,0,0,'f4c788c812e2422b874edb6c0dbb7933');
INSERT INTO "latest_metrics" VALUES('corrected_score',0.0,1799105608554,0,0,'f4c788c812e2422b874edb6c0dbb7933');
INSERT INTO "latest_metrics" VALUES('score',1.33333333333333331482e-01,1799105608603,0,0,'22498b5e19f540648a2fe0a4ba9b9728');
INSERT INTO "latest_metrics" VALUES('axis/intent',0.0,1799105608603,0,0,'22498b5e19f540648a2fe0a4ba9b9728');
INSERT INTO "latest_metrics" VALUES('axis/team',6.66666666666666629659e-01,1799105608603,0,0,'22498b5e19f540648a2fe0a4ba9b9728');
INSERT INTO "latest_metrics" VALUES('pass_rate',0.0,1799105608603,0,0,'22498b5e19f540648a2fe0a4ba9b9728');
INSERT INTO "latest_metrics" VALUES('score_low',0.0,1799105608603,0,0,'22498b5e19f540648a2fe0a4ba9b9728');
INSERT INTO "latest_metrics" VALUES('score_high',4.36843515316630959244e-01,1799105608603,0,0,'22498b5e19f540648a2fe0a4ba9b9728');
INSERT INTO "latest_metrics" VALUES('rows',3.0,1799105608603,0,0,'22498b5e19f540648a2fe0a4ba9b9728');
INSERT INTO "latest_metrics" VALUES('errors',0.0,1799105608603,0,0,'22498b5e19f540648a2fe0a4ba9b9728');
INSERT INTO "latest_metrics" VALUES('latency',1.44415400003102445576e-03,1799105608603,0,0,'22498b5e19f540648a2fe0a4ba9b9728');
INSERT INTO "latest_metrics" VALUES('calls',0.0,1799105608603,0,0,'22498b5e19f540648a2fe0a4ba9b9728');
INSERT INTO "latest_metrics" VALUES('tokens',0.0,1799105608603,0,0,'22498b5e19f540648a2fe0a4ba9b9728');
INSERT INTO "latest_metrics" VALUES('cost',0.0,1799105608603,0,0,'22498b5e19f540648a2fe0a4ba9b9728');
INSERT INTO "latest_metrics" VALUES('score',1.33333333333333331482e-01,1799105608639,0,0,'7eca1dc8ab75438e9ac24284ae8bfa73');
INSERT INTO "latest_metrics" VALUES('axis/intent',0.0,1799105608639,0,0,'7eca1dc8ab75438e9ac24284ae8bfa73');
INSERT INTO "latest_metrics" VALUES('axis/team',6.66666666666666629659e-01,1799105608639,0,0,'7eca1dc8ab75438e9ac24284ae8bfa73');
INSERT INTO "latest_metrics" VALUES('pass_rate',0.0,1799105608639,0,0,'7eca1dc8ab75438e9ac24284ae8bfa73');
INSERT INTO "latest_metrics" VALUES('score_low',0.0,1799105608639,0,0,'7eca1dc8ab75438e9ac24284ae8bfa73');
INSERT INTO "latest_metrics" VALUES('score_high',4.36843515316630959244e-01,1799105608639,0,0,'7eca1dc8ab75438e9ac24284ae8bfa73');
INSERT INTO "latest_metrics" VALUES('rows',3.0,1799105608639,0,0,'7eca1dc8ab75438e9ac24284ae8bfa73');
INSERT INTO "latest_metrics" VALUES('errors',0.0,1799105608639,0,0,'7eca1dc8ab75438e9ac24284ae8bfa73');
INSERT INTO "latest_metrics" VALUES('latency',3.67320299998633937113e-03,1799105608639,0,0,'7eca1dc8ab75438e9ac24284ae8bfa73');
INSERT INTO "latest_metrics" VALUES('calls',0.0,1799105608639,0,0,'7eca1dc8ab75438e9ac24284ae8bfa73');
INSERT INTO "latest_metrics" VALUES('tokens',0.0,1799105608639,0,0,'7eca1dc8ab75438e9ac24284ae8bfa73');
INSERT INTO "latest_metrics" VALUES('cost',0.0,1799105608639,0,0,'7eca1dc8ab75438e9ac24284ae8bfa73');
INSERT INTO "latest_metrics" VALUES('score',1.33333333333333331482e-01,1799105608663,0,0,'05bceb80a62e4b5aade58ff4f183d857');
INSERT INTO "latest_metrics" VALUES('axis/intent',0.0,1799105608663,0,0,'05bceb80a62e4b5aade58ff4f183d857');
INSERT INTO "latest_metrics" VALUES('axis/team',6.66666666666666629659e-01,1799105608663,0,0,'05bceb80a62e4b5aade58ff4f183d857');
INSERT INTO "latest_metrics" VALUES('pass_rate',0.0,1799105608663,0,0,'05bceb80a62e4b5aade58ff4f183d857');
INSERT INTO "latest_metrics" VALUES('score_low',0.0,1799105608663,0,0,'05bceb80a62e4b5aade58ff4f183d857');
INSERT INTO "latest_metrics" VALUES('score_high',4.36843515316630959244e-01,1799105608663,0,0,'05bceb80a62e4b5aade58ff4f183d857');
INSERT INTO "latest_metrics" VALUES('rows',3.0,1799105608663,0,0,'05bceb80a62e4b5aade58ff4f183d857');
INSERT INTO "latest_metrics" VALUES('errors',0.0,1799105608663,0,0,'05bceb80a62e4b5aade58ff4f183d857');
INSERT INTO "latest_metrics" VALUES('latency',1.41354466632037656381e-03,1799105608663,0,0,'05bceb80a62e4b5aade58ff4f183d857');
INSERT INTO "latest_metrics" VALUES('calls',0.0,1799105608663,0,0,'05bceb80a62e4b5aade58ff4f183d857');
INSERT INTO "latest_metrics" VALUES('tokens',0.0,1799105608663,0,0,'05bceb80a62e4b5aade58ff4f183d857');
INSERT INTO "latest_metrics" VALUES('cost',0.0,1799105608663,0,0,'05bceb80a62e4b5aade58ff4f183d857');
INSERT INTO "latest_metrics" VALUES('score',1.33333333333333331482e-01,1799105608682,0,0,'37f5f1a981a1400fbe70e5653bf55c2e');
INSERT INTO "latest_metrics" VALUES('axis/intent',0.0,1799105608682,0,0,'37f5f1a981a1400fbe70e5653bf55c2e');
INSERT INTO "latest_metrics" VALUES('axis/team',6.66666666666666629659e-01,1799105608682,0,0,'37f5f1a981a1400fbe70e5653bf55c2e');
INSERT INTO "latest_metrics" VALUES('pass_rate',0.0,1799105608682,0,0,'37f5f1a981a1400fbe70e5653bf55c2e');
INSERT INTO "latest_metrics" VALUES('score_low',0.0,1799105608682,0,0,'37f5f1a981a1400fbe70e5653bf55c2e');
INSERT INTO "latest_metrics" VALUES('score_high',4.36843515316630959244e-01,1799105608682,0,0,'37f5f1a981a1400fbe70e5653bf55c2e');
INSERT INTO "latest_metrics" VALUES('rows',3.0,1799105608682,0,0,'37f5f1a981a1400fbe70e5653bf55c2e');
INSERT INTO "latest_metrics" VALUES('errors',0.0,1799105608682,0,0,'37f5f1a981a1400fbe70e5653bf55c2e');
INSERT INTO "latest_metrics" VALUES('latency',1.44415400003102445576e-03,1799105608682,0,0,'37f5f1a981a1400fbe70e5653bf55c2e');
INSERT INTO "latest_metrics" VALUES('calls',0.0,1799105608682,0,0,'37f5f1a981a1400fbe70e5653bf55c2e');
INSERT INTO "latest_metrics" VALUES('tokens',0.0,1799105608682,0,0,'37f5f1a981a1400fbe70e5653bf55c2e');
INSERT INTO "latest_metrics" VALUES('cost',0.0,1799105608682,0,0,'37f5f1a981a1400fbe70e5653bf55c2e');
INSERT INTO "latest_metrics" VALUES('trials',3.0,1799105608682,0,0,'37f5f1a981a1400fbe70e5653bf55c2e');
INSERT INTO "latest_metrics" VALUES('score',0.0,1799105608766,0,0,'45a3e1168e9643f581a0fa95d726e215');
INSERT INTO "latest_metrics" VALUES('pass_rate',0.0,1799105608766,0,0,'45a3e1168e9643f581a0fa95d726e215');
INSERT INTO "latest_metrics" VALUES('score_low',0.0,1799105608766,0,0,'45a3e1168e9643f581a0fa95d726e215');
INSERT INTO "latest_metrics" VALUES('score_high',5.61497031755045505896e-01,1799105608766,0,0,'45a3e1168e9643f581a0fa95d726e215');
INSERT INTO "latest_metrics" VALUES('rows',3.0,1799105608766,0,0,'45a3e1168e9643f581a0fa95d726e215');
INSERT INTO "latest_metrics" VALUES('errors',0.0,1799105608766,0,0,'45a3e1168e9643f581a0fa95d726e215');
INSERT INTO "latest_metrics" VALUES('latency',1.8166126662132835428e-03,1799105608766,0,0,'45a3e1168e9643f581a0fa95d726e215');
INSERT INTO "latest_metrics" VALUES('calls',7.0,1799105608766,0,0,'45a3e1168e9643f581a0fa95d726e215');
INSERT INTO "latest_metrics" VALUES('tokens',1050.0,1799105608766,0,0,'45a3e1168e9643f581a0fa95d726e215');
INSERT INTO "latest_metrics" VALUES('trials',0.0,1799105608766,0,0,'45a3e1168e9643f581a0fa95d726e215');
INSERT INTO "latest_metrics" VALUES('train/score',0.0,1799105608818,0,0,'87fd457db0af4cbcb51ff74a38e2e029');
INSERT INTO "latest_metrics" VALUES('train/pass_rate',0.0,1799105608818,0,0,'87fd457db0af4cbcb51ff74a38e2e029');
INSERT INTO "latest_metrics" VALUES('train/score_low',0.0,1799105608818,0,0,'87fd457db0af4cbcb51ff74a38e2e029');
INSERT INTO "latest_metrics" VALUES('train/score_high',7.93450685622762663662e-01,1799105608818,0,0,'87fd457db0af4cbcb51ff74a38e2e029');
INSERT INTO "latest_metrics" VALUES('rows',1.0,1799105608818,0,0,'87fd457db0af4cbcb51ff74a38e2e029');
INSERT INTO "latest_metrics" VALUES('errors',0.0,1799105608818,0,0,'87fd457db0af4cbcb51ff74a38e2e029');
INSERT INTO "latest_metrics" VALUES('latency',3.53922800059081055223e-03,1799105608818,0,0,'87fd457db0af4cbcb51ff74a38e2e029');
INSERT INTO "latest_metrics" VALUES('calls',1.0,1799105608818,0,0,'87fd457db0af4cbcb51ff74a38e2e029');
INSERT INTO "latest_metrics" VALUES('tokens',126.0,1799105608818,0,0,'87fd457db0af4cbcb51ff74a38e2e029');
INSERT INTO "latest_metrics" VALUES('rows',3.0,1799105608922,0,0,'8a53b64d588149549618bde818f00a78');
INSERT INTO "latest_metrics" VALUES('errors',3.0,1799105608922,0,0,'8a53b64d588149549618bde818f00a78');
INSERT INTO "latest_metrics" VALUES('unscored',3.0,1799105608922,0,0,'8a53b64d588149549618bde818f00a78');
INSERT INTO "latest_metrics" VALUES('latency',6.37674266666484346882e-03,1799105608922,0,0,'8a53b64d588149549618bde818f00a78');
INSERT INTO "latest_metrics" VALUES('calls',3.0,1799105608922,0,0,'8a53b64d588149549618bde818f00a78');
INSERT INTO "latest_metrics" VALUES('tokens',390.0,1799105608922,0,0,'8a53b64d588149549618bde818f00a78');
INSERT INTO "latest_metrics" VALUES('score',9.16666666666666629659e-01,1799105608978,0,0,'dff22947b1f74a15a06d296d90750749');
INSERT INTO "latest_metrics" VALUES('pass_rate',9.16666666666666629659e-01,1799105608978,0,0,'dff22947b1f74a15a06d296d90750749');
INSERT INTO "latest_metrics" VALUES('score_low',0.646120088858883,1799105608978,0,0,'dff22947b1f74a15a06d296d90750749');
INSERT INTO "latest_metrics" VALUES('score_high',9.85134905595082877027e-01,1799105608978,0,0,'dff22947b1f74a15a06d296d90750749');
INSERT INTO "latest_metrics" VALUES('rows',12.0,1799105608978,0,0,'dff22947b1f74a15a06d296d90750749');
INSERT INTO "latest_metrics" VALUES('errors',1.0,1799105608978,0,0,'dff22947b1f74a15a06d296d90750749');
INSERT INTO "latest_metrics" VALUES('latency',4.91750834044069051742e-05,1799105608978,0,0,'dff22947b1f74a15a06d296d90750749');
INSERT INTO "latest_metrics" VALUES('calls',0.0,1799105608978,0,0,'dff22947b1f74a15a06d296d90750749');
INSERT INTO "latest_metrics" VALUES('tokens',0.0,1799105608978,0,0,'dff22947b1f74a15a06d296d90750749');
INSERT INTO "latest_metrics" VALUES('cost',0.0,1799105608978,0,0,'dff22947b1f74a15a06d296d90750749');
CREATE TABLE logged_model_metrics (
	model_id VARCHAR(36) NOT NULL, 
	metric_name VARCHAR(500) NOT NULL, 
	metric_timestamp_ms BIGINT NOT NULL, 
	metric_step BIGINT NOT NULL, 
	metric_value FLOAT, 
	experiment_id INTEGER NOT NULL, 
	run_id VARCHAR(32) NOT NULL, 
	dataset_uuid VARCHAR(36), 
	dataset_name VARCHAR(500), 
	dataset_digest VARCHAR(36), 
	CONSTRAINT logged_model_metrics_pk PRIMARY KEY (model_id, metric_name, metric_timestamp_ms, metric_step, run_id), 
	CONSTRAINT fk_logged_model_metrics_experiment_id FOREIGN KEY(experiment_id) REFERENCES experiments (experiment_id), 
	CONSTRAINT fk_logged_model_metrics_model_id FOREIGN KEY(model_id) REFERENCES logged_models (model_id) ON DELETE CASCADE, 
	CONSTRAINT fk_logged_model_metrics_run_id FOREIGN KEY(run_id) REFERENCES runs (run_uuid) ON DELETE CASCADE
);
CREATE TABLE logged_model_params (
	model_id VARCHAR(36) NOT NULL, 
	experiment_id INTEGER NOT NULL, 
	param_key VARCHAR(255) NOT NULL, 
	param_value TEXT NOT NULL, 
	CONSTRAINT logged_model_params_pk PRIMARY KEY (model_id, param_key), 
	CONSTRAINT fk_logged_model_params_experiment_id FOREIGN KEY(experiment_id) REFERENCES experiments (experiment_id), 
	CONSTRAINT fk_logged_model_params_model_id FOREIGN KEY(model_id) REFERENCES logged_models (model_id) ON DELETE CASCADE
);
CREATE TABLE logged_model_tags (
	model_id VARCHAR(36) NOT NULL, 
	experiment_id INTEGER NOT NULL, 
	tag_key VARCHAR(255) NOT NULL, 
	tag_value TEXT NOT NULL, 
	CONSTRAINT logged_model_tags_pk PRIMARY KEY (model_id, tag_key), 
	CONSTRAINT fk_logged_model_tags_experiment_id FOREIGN KEY(experiment_id) REFERENCES experiments (experiment_id), 
	CONSTRAINT fk_logged_model_tags_model_id FOREIGN KEY(model_id) REFERENCES logged_models (model_id) ON DELETE CASCADE
);
CREATE TABLE logged_models (
	model_id VARCHAR(36) NOT NULL, 
	experiment_id INTEGER NOT NULL, 
	name VARCHAR(500) NOT NULL, 
	artifact_location VARCHAR(1000) NOT NULL, 
	creation_timestamp_ms BIGINT NOT NULL, 
	last_updated_timestamp_ms BIGINT NOT NULL, 
	status INTEGER NOT NULL, 
	lifecycle_stage VARCHAR(32), 
	model_type VARCHAR(500), 
	source_run_id VARCHAR(32), 
	status_message VARCHAR(1000), 
	CONSTRAINT logged_models_pk PRIMARY KEY (model_id), 
	CONSTRAINT logged_models_lifecycle_stage_check CHECK (lifecycle_stage IN ('active', 'deleted')), 
	CONSTRAINT fk_logged_models_experiment_id FOREIGN KEY(experiment_id) REFERENCES experiments (experiment_id) ON DELETE CASCADE
);
CREATE TABLE mcp_access_endpoints (
	id VARCHAR(36) NOT NULL, 
	workspace VARCHAR(63) DEFAULT 'default' NOT NULL, 
	server_name VARCHAR(256) NOT NULL, 
	server_version VARCHAR(128), 
	server_alias VARCHAR(256), 
	url VARCHAR(2048) NOT NULL, 
	transport_type VARCHAR(32) DEFAULT 'streamable-http' NOT NULL, 
	created_by VARCHAR(256), 
	last_updated_by VARCHAR(256), 
	created_at BIGINT NOT NULL, 
	last_updated_at BIGINT NOT NULL, 
	CONSTRAINT mcp_access_endpoints_pk PRIMARY KEY (id), 
	CONSTRAINT mcp_access_endpoints_server_fkey FOREIGN KEY(workspace, server_name) REFERENCES mcp_servers (workspace, name) ON DELETE CASCADE ON UPDATE CASCADE
);
CREATE TABLE mcp_server_aliases (
	workspace VARCHAR(63) DEFAULT 'default' NOT NULL, 
	name VARCHAR(256) NOT NULL, 
	alias VARCHAR(256) NOT NULL, 
	version VARCHAR(128) NOT NULL, 
	CONSTRAINT mcp_server_aliases_pk PRIMARY KEY (workspace, name, alias), 
	CONSTRAINT mcp_server_aliases_server_fkey FOREIGN KEY(workspace, name) REFERENCES mcp_servers (workspace, name) ON DELETE CASCADE ON UPDATE CASCADE
);
CREATE TABLE mcp_server_tags (
	workspace VARCHAR(63) DEFAULT 'default' NOT NULL, 
	name VARCHAR(256) NOT NULL, 
	"key" VARCHAR(250) NOT NULL, 
	value VARCHAR(5000), 
	CONSTRAINT mcp_server_tags_pk PRIMARY KEY (workspace, name, "key"), 
	CONSTRAINT mcp_server_tags_server_fkey FOREIGN KEY(workspace, name) REFERENCES mcp_servers (workspace, name) ON DELETE CASCADE ON UPDATE CASCADE
);
CREATE TABLE mcp_server_version_tags (
	workspace VARCHAR(63) DEFAULT 'default' NOT NULL, 
	name VARCHAR(256) NOT NULL, 
	version VARCHAR(128) NOT NULL, 
	"key" VARCHAR(250) NOT NULL, 
	value VARCHAR(5000), 
	CONSTRAINT mcp_server_version_tags_pk PRIMARY KEY (workspace, name, version, "key"), 
	CONSTRAINT mcp_server_version_tags_version_fkey FOREIGN KEY(workspace, name, version) REFERENCES mcp_server_versions (workspace, name, version) ON DELETE CASCADE ON UPDATE CASCADE
);
CREATE TABLE mcp_server_versions (
	workspace VARCHAR(63) DEFAULT 'default' NOT NULL, 
	name VARCHAR(256) NOT NULL, 
	version VARCHAR(128) NOT NULL, 
	version_major INTEGER NOT NULL, 
	version_minor INTEGER NOT NULL, 
	version_patch INTEGER NOT NULL, 
	version_prerelease_sort_key VARCHAR(512) NOT NULL, 
	server_json JSON NOT NULL, 
	status VARCHAR(20) DEFAULT 'draft' NOT NULL, 
	tools JSON, 
	source VARCHAR(512), 
	connect_options JSON, 
	created_by VARCHAR(256), 
	last_updated_by VARCHAR(256), 
	created_at BIGINT NOT NULL, 
	last_updated_at BIGINT NOT NULL, 
	CONSTRAINT mcp_server_versions_pk PRIMARY KEY (workspace, name, version), 
	CONSTRAINT mcp_server_versions_server_fkey FOREIGN KEY(workspace, name) REFERENCES mcp_servers (workspace, name) ON DELETE CASCADE ON UPDATE CASCADE
);
CREATE TABLE mcp_servers (
	workspace VARCHAR(63) DEFAULT 'default' NOT NULL, 
	name VARCHAR(256) NOT NULL, 
	display_name VARCHAR(256), 
	description TEXT, 
	icons JSON, 
	created_by VARCHAR(256), 
	last_updated_by VARCHAR(256), 
	created_at BIGINT NOT NULL, 
	last_updated_at BIGINT NOT NULL, 
	CONSTRAINT mcp_servers_pk PRIMARY KEY (workspace, name)
);
CREATE TABLE "metrics" (
	"key" VARCHAR(250) NOT NULL, 
	value FLOAT NOT NULL, 
	timestamp BIGINT NOT NULL, 
	run_uuid VARCHAR(32) NOT NULL, 
	step BIGINT DEFAULT '0' NOT NULL, 
	is_nan BOOLEAN DEFAULT '0' NOT NULL, 
	CONSTRAINT metric_pk PRIMARY KEY ("key", timestamp, step, run_uuid, value, is_nan), 
	FOREIGN KEY(run_uuid) REFERENCES runs (run_uuid), 
	CHECK (is_nan IN (0, 1))
);
INSERT INTO "metrics" VALUES('score',0.0,1799105608332,'f6249f7a69dc4952936ffff3378b369e',0,0);
INSERT INTO "metrics" VALUES('pass_rate',0.0,1799105608332,'f6249f7a69dc4952936ffff3378b369e',0,0);
INSERT INTO "metrics" VALUES('score_low',0.0,1799105608332,'f6249f7a69dc4952936ffff3378b369e',0,0);
INSERT INTO "metrics" VALUES('score_high',5.61497031755045505896e-01,1799105608332,'f6249f7a69dc4952936ffff3378b369e',0,0);
INSERT INTO "metrics" VALUES('rows',3.0,1799105608332,'f6249f7a69dc4952936ffff3378b369e',0,0);
INSERT INTO "metrics" VALUES('errors',0.0,1799105608332,'f6249f7a69dc4952936ffff3378b369e',0,0);
INSERT INTO "metrics" VALUES('latency',7.02453699977922951802e-03,1799105608332,'f6249f7a69dc4952936ffff3378b369e',0,0);
INSERT INTO "metrics" VALUES('calls',3.0,1799105608332,'f6249f7a69dc4952936ffff3378b369e',0,0);
INSERT INTO "metrics" VALUES('tokens',385.0,1799105608332,'f6249f7a69dc4952936ffff3378b369e',0,0);
INSERT INTO "metrics" VALUES('score',6.66666666666666657414e-02,1799105608380,'4fa5042a132f4879a8e3cca9a39ce7e3',0,0);
INSERT INTO "metrics" VALUES('axis/intent',0.0,1799105608380,'4fa5042a132f4879a8e3cca9a39ce7e3',0,0);
INSERT INTO "metrics" VALUES('axis/team',3.33333333333333314829e-01,1799105608380,'4fa5042a132f4879a8e3cca9a39ce7e3',0,0);
INSERT INTO "metrics" VALUES('pass_rate',0.0,1799105608380,'4fa5042a132f4879a8e3cca9a39ce7e3',0,0);
INSERT INTO "metrics" VALUES('score_low',0.0,1799105608380,'4fa5042a132f4879a8e3cca9a39ce7e3',0,0);
INSERT INTO "metrics" VALUES('score_high',3.7017684864996430738e-01,1799105608380,'4fa5042a132f4879a8e3cca9a39ce7e3',0,0);
INSERT INTO "metrics" VALUES('rows',3.0,1799105608380,'4fa5042a132f4879a8e3cca9a39ce7e3',0,0);
INSERT INTO "metrics" VALUES('errors',0.0,1799105608380,'4fa5042a132f4879a8e3cca9a39ce7e3',0,0);
INSERT INTO "metrics" VALUES('latency',7.02453699977922951802e-03,1799105608380,'4fa5042a132f4879a8e3cca9a39ce7e3',0,0);
INSERT INTO "metrics" VALUES('calls',0.0,1799105608380,'4fa5042a132f4879a8e3cca9a39ce7e3',0,0);
INSERT INTO "metrics" VALUES('tokens',0.0,1799105608380,'4fa5042a132f4879a8e3cca9a39ce7e3',0,0);
INSERT INTO "metrics" VALUES('cost',0.0,1799105608380,'4fa5042a132f4879a8e3cca9a39ce7e3',0,0);
INSERT INTO "metrics" VALUES('score',0.0,1799105608447,'3d6b7e2e9a994b31b3f17bf2c634e7aa',0,0);
INSERT INTO "metrics" VALUES('pass_rate',0.0,1799105608447,'3d6b7e2e9a994b31b3f17bf2c634e7aa',0,0);
INSERT INTO "metrics" VALUES('score_low',0.0,1799105608447,'3d6b7e2e9a994b31b3f17bf2c634e7aa',0,0);
INSERT INTO "metrics" VALUES('score_high',5.61497031755045505896e-01,1799105608447,'3d6b7e2e9a994b31b3f17bf2c634e7aa',0,0);
INSERT INTO "metrics" VALUES('rows',3.0,1799105608447,'3d6b7e2e9a994b31b3f17bf2c634e7aa',0,0);
INSERT INTO "metrics" VALUES('errors',0.0,1799105608447,'3d6b7e2e9a994b31b3f17bf2c634e7aa',0,0);
INSERT INTO "metrics" VALUES('latency',1.44415400003102445576e-03,1799105608447,'3d6b7e2e9a994b31b3f17bf2c634e7aa',0,0);
INSERT INTO "metrics" VALUES('calls',3.0,1799105608447,'3d6b7e2e9a994b31b3f17bf2c634e7aa',0,0);
INSERT INTO "metrics" VALUES('tokens',390.0,1799105608447,'3d6b7e2e9a994b31b3f17bf2c634e7aa',0,0);
INSERT INTO "metrics" VALUES('score',0.0,1799105608470,'e738c429cb314b2dae4b1bab5c82d64b',0,0);
INSERT INTO "metrics" VALUES('pass_rate',0.0,1799105608470,'e738c429cb314b2dae4b1bab5c82d64b',0,0);
INSERT INTO "metrics" VALUES('score_low',0.0,1799105608470,'e738c429cb314b2dae4b1bab5c82d64b',0,0);
INSERT INTO "metrics" VALUES('score_high',5.61497031755045505896e-01,1799105608470,'e738c429cb314b2dae4b1bab5c82d64b',0,0);
INSERT INTO "metrics" VALUES('rows',3.0,1799105608470,'e738c429cb314b2dae4b1bab5c82d64b',0,0);
INSERT INTO "metrics" VALUES('errors',0.0,1799105608470,'e738c429cb314b2dae4b1bab5c82d64b',0,0);
INSERT INTO "metrics" VALUES('latency',3.67320299998633937113e-03,1799105608470,'e738c429cb314b2dae4b1bab5c82d64b',0,0);
INSERT INTO "metrics" VALUES('calls',3.0,1799105608470,'e738c429cb314b2dae4b1bab5c82d64b',0,0);
INSERT INTO "metrics" VALUES('tokens',474.0,1799105608470,'e738c429cb314b2dae4b1bab5c82d64b',0,0);
INSERT INTO "metrics" VALUES('score',0.0,1799105608498,'131e9793254f4d90abbcde8f9b4bd203',0,0);
INSERT INTO "metrics" VALUES('pass_rate',0.0,1799105608498,'131e9793254f4d90abbcde8f9b4bd203',0,0);
INSERT INTO "metrics" VALUES('score_low',0.0,1799105608498,'131e9793254f4d90abbcde8f9b4bd203',0,0);
INSERT INTO "metrics" VALUES('score_high',5.61497031755045505896e-01,1799105608498,'131e9793254f4d90abbcde8f9b4bd203',0,0);
INSERT INTO "metrics" VALUES('rows',3.0,1799105608498,'131e9793254f4d90abbcde8f9b4bd203',0,0);
INSERT INTO "metrics" VALUES('errors',0.0,1799105608498,'131e9793254f4d90abbcde8f9b4bd203',0,0);
INSERT INTO "metrics" VALUES('latency',1.41354466632037656381e-03,1799105608498,'131e9793254f4d90abbcde8f9b4bd203',0,0);
INSERT INTO "metrics" VALUES('calls',3.0,1799105608498,'131e9793254f4d90abbcde8f9b4bd203',0,0);
INSERT INTO "metrics" VALUES('tokens',471.0,1799105608498,'131e9793254f4d90abbcde8f9b4bd203',0,0);
INSERT INTO "metrics" VALUES('score',0.0,1799105608554,'f4c788c812e2422b874edb6c0dbb7933',0,0);
INSERT INTO "metrics" VALUES('pass_rate',0.0,1799105608554,'f4c788c812e2422b874edb6c0dbb7933',0,0);
INSERT INTO "metrics" VALUES('score_low',0.0,1799105608554,'f4c788c812e2422b874edb6c0dbb7933',0,0);
INSERT INTO "metrics" VALUES('score_high',5.61497031755045505896e-01,1799105608554,'f4c788c812e2422b874edb6c0dbb7933',0,0);
INSERT INTO "metrics" VALUES('rows',3.0,1799105608554,'f4c788c812e2422b874edb6c0dbb7933',0,0);
INSERT INTO "metrics" VALUES('errors',0.0,1799105608554,'f4c788c812e2422b874edb6c0dbb7933',0,0);
INSERT INTO "metrics" VALUES('latency',1.44415400003102445576e-03,1799105608554,'f4c788c812e2422b874edb6c0dbb7933',0,0);
INSERT INTO "metrics" VALUES('calls',13.0,1799105608554,'f4c788c812e2422b874edb6c0dbb7933',0,0);
INSERT INTO "metrics" VALUES('tokens',1929.0,1799105608554,'f4c788c812e2422b874edb6c0dbb7933',0,0);
INSERT INTO "metrics" VALUES('best_score',0.0,1799105608554,'f4c788c812e2422b874edb6c0dbb7933',1,0);
INSERT INTO "metrics" VALUES('best_score',0.0,1799105608554,'f4c788c812e2422b874edb6c0dbb7933',2,0);
INSERT INTO "metrics" VALUES('best_score',0.0,1799105608554,'f4c788c812e2422b874edb6c0dbb7933',3,0);
INSERT INTO "metrics" VALUES('trials',3.0,1799105608554,'f4c788c812e2422b874edb6c0dbb7933',0,0);
INSERT INTO "metrics" VALUES('corrected_score',0.0,1799105608554,'f4c788c812e2422b874edb6c0dbb7933',0,0);
INSERT INTO "metrics" VALUES('score',1.33333333333333331482e-01,1799105608603,'22498b5e19f540648a2fe0a4ba9b9728',0,0);
INSERT INTO "metrics" VALUES('axis/intent',0.0,1799105608603,'22498b5e19f540648a2fe0a4ba9b9728',0,0);
INSERT INTO "metrics" VALUES('axis/team',6.66666666666666629659e-01,1799105608603,'22498b5e19f540648a2fe0a4ba9b9728',0,0);
INSERT INTO "metrics" VALUES('pass_rate',0.0,1799105608603,'22498b5e19f540648a2fe0a4ba9b9728',0,0);
INSERT INTO "metrics" VALUES('score_low',0.0,1799105608603,'22498b5e19f540648a2fe0a4ba9b9728',0,0);
INSERT INTO "metrics" VALUES('score_high',4.36843515316630959244e-01,1799105608603,'22498b5e19f540648a2fe0a4ba9b9728',0,0);
INSERT INTO "metrics" VALUES('rows',3.0,1799105608603,'22498b5e19f540648a2fe0a4ba9b9728',0,0);
INSERT INTO "metrics" VALUES('errors',0.0,1799105608603,'22498b5e19f540648a2fe0a4ba9b9728',0,0);
INSERT INTO "metrics" VALUES('latency',1.44415400003102445576e-03,1799105608603,'22498b5e19f540648a2fe0a4ba9b9728',0,0);
INSERT INTO "metrics" VALUES('calls',0.0,1799105608603,'22498b5e19f540648a2fe0a4ba9b9728',0,0);
INSERT INTO "metrics" VALUES('tokens',0.0,1799105608603,'22498b5e19f540648a2fe0a4ba9b9728',0,0);
INSERT INTO "metrics" VALUES('cost',0.0,1799105608603,'22498b5e19f540648a2fe0a4ba9b9728',0,0);
INSERT INTO "metrics" VALUES('score',1.33333333333333331482e-01,1799105608639,'7eca1dc8ab75438e9ac24284ae8bfa73',0,0);
INSERT INTO "metrics" VALUES('axis/intent',0.0,1799105608639,'7eca1dc8ab75438e9ac24284ae8bfa73',0,0);
INSERT INTO "metrics" VALUES('axis/team',6.66666666666666629659e-01,1799105608639,'7eca1dc8ab75438e9ac24284ae8bfa73',0,0);
INSERT INTO "metrics" VALUES('pass_rate',0.0,1799105608639,'7eca1dc8ab75438e9ac24284ae8bfa73',0,0);
INSERT INTO "metrics" VALUES('score_low',0.0,1799105608639,'7eca1dc8ab75438e9ac24284ae8bfa73',0,0);
INSERT INTO "metrics" VALUES('score_high',4.36843515316630959244e-01,1799105608639,'7eca1dc8ab75438e9ac24284ae8bfa73',0,0);
INSERT INTO "metrics" VALUES('rows',3.0,1799105608639,'7eca1dc8ab75438e9ac24284ae8bfa73',0,0);
INSERT INTO "metrics" VALUES('errors',0.0,1799105608639,'7eca1dc8ab75438e9ac24284ae8bfa73',0,0);
INSERT INTO "metrics" VALUES('latency',3.67320299998633937113e-03,1799105608639,'7eca1dc8ab75438e9ac24284ae8bfa73',0,0);
INSERT INTO "metrics" VALUES('calls',0.0,1799105608639,'7eca1dc8ab75438e9ac24284ae8bfa73',0,0);
INSERT INTO "metrics" VALUES('tokens',0.0,1799105608639,'7eca1dc8ab75438e9ac24284ae8bfa73',0,0);
INSERT INTO "metrics" VALUES('cost',0.0,1799105608639,'7eca1dc8ab75438e9ac24284ae8bfa73',0,0);
INSERT INTO "metrics" VALUES('score',1.33333333333333331482e-01,1799105608663,'05bceb80a62e4b5aade58ff4f183d857',0,0);
INSERT INTO "metrics" VALUES('axis/intent',0.0,1799105608663,'05bceb80a62e4b5aade58ff4f183d857',0,0);
INSERT INTO "metrics" VALUES('axis/team',6.66666666666666629659e-01,1799105608663,'05bceb80a62e4b5aade58ff4f183d857',0,0);
INSERT INTO "metrics" VALUES('pass_rate',0.0,1799105608663,'05bceb80a62e4b5aade58ff4f183d857',0,0);
INSERT INTO "metrics" VALUES('score_low',0.0,1799105608663,'05bceb80a62e4b5aade58ff4f183d857',0,0);
INSERT INTO "metrics" VALUES('score_high',4.36843515316630959244e-01,1799105608663,'05bceb80a62e4b5aade58ff4f183d857',0,0);
INSERT INTO "metrics" VALUES('rows',3.0,1799105608663,'05bceb80a62e4b5aade58ff4f183d857',0,0);
INSERT INTO "metrics" VALUES('errors',0.0,1799105608663,'05bceb80a62e4b5aade58ff4f183d857',0,0);
INSERT INTO "metrics" VALUES('latency',1.41354466632037656381e-03,1799105608663,'05bceb80a62e4b5aade58ff4f183d857',0,0);
INSERT INTO "metrics" VALUES('calls',0.0,1799105608663,'05bceb80a62e4b5aade58ff4f183d857',0,0);
INSERT INTO "metrics" VALUES('tokens',0.0,1799105608663,'05bceb80a62e4b5aade58ff4f183d857',0,0);
INSERT INTO "metrics" VALUES('cost',0.0,1799105608663,'05bceb80a62e4b5aade58ff4f183d857',0,0);
INSERT INTO "metrics" VALUES('score',1.33333333333333331482e-01,1799105608682,'37f5f1a981a1400fbe70e5653bf55c2e',0,0);
INSERT INTO "metrics" VALUES('axis/intent',0.0,1799105608682,'37f5f1a981a1400fbe70e5653bf55c2e',0,0);
INSERT INTO "metrics" VALUES('axis/team',6.66666666666666629659e-01,1799105608682,'37f5f1a981a1400fbe70e5653bf55c2e',0,0);
INSERT INTO "metrics" VALUES('pass_rate',0.0,1799105608682,'37f5f1a981a1400fbe70e5653bf55c2e',0,0);
INSERT INTO "metrics" VALUES('score_low',0.0,1799105608682,'37f5f1a981a1400fbe70e5653bf55c2e',0,0);
INSERT INTO "metrics" VALUES('score_high',4.36843515316630959244e-01,1799105608682,'37f5f1a981a1400fbe70e5653bf55c2e',0,0);
INSERT INTO "metrics" VALUES('rows',3.0,1799105608682,'37f5f1a981a1400fbe70e5653bf55c2e',0,0);
INSERT INTO "metrics" VALUES('errors',0.0,1799105608682,'37f5f1a981a1400fbe70e5653bf55c2e',0,0);
INSERT INTO "metrics" VALUES('latency',1.44415400003102445576e-03,1799105608682,'37f5f1a981a1400fbe70e5653bf55c2e',0,0);
INSERT INTO "metrics" VALUES('calls',0.0,1799105608682,'37f5f1a981a1400fbe70e5653bf55c2e',0,0);
INSERT INTO "metrics" VALUES('tokens',0.0,1799105608682,'37f5f1a981a1400fbe70e5653bf55c2e',0,0);
INSERT INTO "metrics" VALUES('cost',0.0,1799105608682,'37f5f1a981a1400fbe70e5653bf55c2e',0,0);
INSERT INTO "metrics" VALUES('trials',3.0,1799105608682,'37f5f1a981a1400fbe70e5653bf55c2e',0,0);
INSERT INTO "metrics" VALUES('score',0.0,1799105608766,'45a3e1168e9643f581a0fa95d726e215',0,0);
INSERT INTO "metrics" VALUES('pass_rate',0.0,1799105608766,'45a3e1168e9643f581a0fa95d726e215',0,0);
INSERT INTO "metrics" VALUES('score_low',0.0,1799105608766,'45a3e1168e9643f581a0fa95d726e215',0,0);
INSERT INTO "metrics" VALUES('score_high',5.61497031755045505896e-01,1799105608766,'45a3e1168e9643f581a0fa95d726e215',0,0);
INSERT INTO "metrics" VALUES('rows',3.0,1799105608766,'45a3e1168e9643f581a0fa95d726e215',0,0);
INSERT INTO "metrics" VALUES('errors',0.0,1799105608766,'45a3e1168e9643f581a0fa95d726e215',0,0);
INSERT INTO "metrics" VALUES('latency',1.8166126662132835428e-03,1799105608766,'45a3e1168e9643f581a0fa95d726e215',0,0);
INSERT INTO "metrics" VALUES('calls',7.0,1799105608766,'45a3e1168e9643f581a0fa95d726e215',0,0);
INSERT INTO "metrics" VALUES('tokens',1050.0,1799105608766,'45a3e1168e9643f581a0fa95d726e215',0,0);
INSERT INTO "metrics" VALUES('trials',0.0,1799105608766,'45a3e1168e9643f581a0fa95d726e215',0,0);
INSERT INTO "metrics" VALUES('train/score',0.0,1799105608818,'87fd457db0af4cbcb51ff74a38e2e029',0,0);
INSERT INTO "metrics" VALUES('train/pass_rate',0.0,1799105608818,'87fd457db0af4cbcb51ff74a38e2e029',0,0);
INSERT INTO "metrics" VALUES('train/score_low',0.0,1799105608818,'87fd457db0af4cbcb51ff74a38e2e029',0,0);
INSERT INTO "metrics" VALUES('train/score_high',7.93450685622762663662e-01,1799105608818,'87fd457db0af4cbcb51ff74a38e2e029',0,0);
INSERT INTO "metrics" VALUES('rows',1.0,1799105608818,'87fd457db0af4cbcb51ff74a38e2e029',0,0);
INSERT INTO "metrics" VALUES('errors',0.0,1799105608818,'87fd457db0af4cbcb51ff74a38e2e029',0,0);
INSERT INTO "metrics" VALUES('latency',3.53922800059081055223e-03,1799105608818,'87fd457db0af4cbcb51ff74a38e2e029',0,0);
INSERT INTO "metrics" VALUES('calls',1.0,1799105608818,'87fd457db0af4cbcb51ff74a38e2e029',0,0);
INSERT INTO "metrics" VALUES('tokens',126.0,1799105608818,'87fd457db0af4cbcb51ff74a38e2e029',0,0);
INSERT INTO "metrics" VALUES('rows',3.0,1799105608922,'8a53b64d588149549618bde818f00a78',0,0);
INSERT INTO "metrics" VALUES('errors',3.0,1799105608922,'8a53b64d588149549618bde818f00a78',0,0);
INSERT INTO "metrics" VALUES('unscored',3.0,1799105608922,'8a53b64d588149549618bde818f00a78',0,0);
INSERT INTO "metrics" VALUES('latency',6.37674266666484346882e-03,1799105608922,'8a53b64d588149549618bde818f00a78',0,0);
INSERT INTO "metrics" VALUES('calls',3.0,1799105608922,'8a53b64d588149549618bde818f00a78',0,0);
INSERT INTO "metrics" VALUES('tokens',390.0,1799105608922,'8a53b64d588149549618bde818f00a78',0,0);
INSERT INTO "metrics" VALUES('score',9.16666666666666629659e-01,1799105608978,'dff22947b1f74a15a06d296d90750749',0,0);
INSERT INTO "metrics" VALUES('pass_rate',9.16666666666666629659e-01,1799105608978,'dff22947b1f74a15a06d296d90750749',0,0);
INSERT INTO "metrics" VALUES('score_low',0.646120088858883,1799105608978,'dff22947b1f74a15a06d296d90750749',0,0);
INSERT INTO "metrics" VALUES('score_high',9.85134905595082877027e-01,1799105608978,'dff22947b1f74a15a06d296d90750749',0,0);
INSERT INTO "metrics" VALUES('rows',12.0,1799105608978,'dff22947b1f74a15a06d296d90750749',0,0);
INSERT INTO "metrics" VALUES('errors',1.0,1799105608978,'dff22947b1f74a15a06d296d90750749',0,0);
INSERT INTO "metrics" VALUES('latency',4.91750834044069051742e-05,1799105608978,'dff22947b1f74a15a06d296d90750749',0,0);
INSERT INTO "metrics" VALUES('calls',0.0,1799105608978,'dff22947b1f74a15a06d296d90750749',0,0);
INSERT INTO "metrics" VALUES('tokens',0.0,1799105608978,'dff22947b1f74a15a06d296d90750749',0,0);
INSERT INTO "metrics" VALUES('cost',0.0,1799105608978,'dff22947b1f74a15a06d296d90750749',0,0);
CREATE TABLE "model_definitions" (
	model_definition_id VARCHAR(36) NOT NULL, 
	name VARCHAR(255) NOT NULL, 
	secret_id VARCHAR(36), 
	provider VARCHAR(64) NOT NULL, 
	model_name VARCHAR(256) NOT NULL, 
	created_by VARCHAR(255), 
	created_at BIGINT NOT NULL, 
	last_updated_by VARCHAR(255), 
	last_updated_at BIGINT NOT NULL, 
	workspace VARCHAR(63) DEFAULT 'default' NOT NULL, 
	CONSTRAINT model_definitions_pk PRIMARY KEY (model_definition_id), 
	CONSTRAINT fk_model_definitions_secret_id FOREIGN KEY(secret_id) REFERENCES secrets (secret_id) ON DELETE SET NULL, 
	CONSTRAINT uq_model_definitions_workspace_name UNIQUE (workspace, name)
);
CREATE TABLE "model_version_tags" (
	"key" VARCHAR(250) NOT NULL, 
	value TEXT, 
	name VARCHAR(256) NOT NULL, 
	version INTEGER NOT NULL, 
	workspace VARCHAR(63) DEFAULT 'default' NOT NULL, 
	CONSTRAINT model_version_tag_pk PRIMARY KEY (workspace, "key", name, version), 
	CONSTRAINT fk_model_version_tags_model_versions FOREIGN KEY(workspace, name, version) REFERENCES model_versions (workspace, name, version) ON UPDATE CASCADE
);
CREATE TABLE "model_versions" (
	name VARCHAR(256) NOT NULL, 
	version INTEGER NOT NULL, 
	creation_time BIGINT, 
	last_updated_time BIGINT, 
	description VARCHAR(5000), 
	user_id VARCHAR(256), 
	current_stage VARCHAR(20), 
	source VARCHAR(500), 
	run_id VARCHAR(32), 
	status VARCHAR(20), 
	status_message VARCHAR(500), 
	run_link VARCHAR(500), 
	storage_location VARCHAR(500), 
	workspace VARCHAR(63) DEFAULT 'default' NOT NULL, 
	CONSTRAINT model_version_pk PRIMARY KEY (workspace, name, version), 
	CONSTRAINT fk_model_versions_registered_models FOREIGN KEY(workspace, name) REFERENCES registered_models (workspace, name) ON UPDATE CASCADE
);
CREATE TABLE online_scoring_configs (
	online_scoring_config_id VARCHAR(36) NOT NULL, 
	scorer_id VARCHAR(36) NOT NULL, 
	sample_rate FLOAT NOT NULL, 
	experiment_id INTEGER NOT NULL, 
	filter_string TEXT, 
	CONSTRAINT online_scoring_config_pk PRIMARY KEY (online_scoring_config_id), 
	CONSTRAINT fk_online_scoring_configs_scorer_id FOREIGN KEY(scorer_id) REFERENCES scorers (scorer_id) ON DELETE CASCADE, 
	CONSTRAINT fk_online_scoring_configs_experiment_id FOREIGN KEY(experiment_id) REFERENCES experiments (experiment_id)
);
CREATE TABLE "params" (
	"key" VARCHAR(250) NOT NULL, 
	value VARCHAR(8000) NOT NULL, 
	run_uuid VARCHAR(32) NOT NULL, 
	CONSTRAINT param_pk PRIMARY KEY ("key", run_uuid), 
	FOREIGN KEY(run_uuid) REFERENCES runs (run_uuid)
);
INSERT INTO "params" VALUES('root','yes','3d5a36a57fc64c98928daee244c726d1');
INSERT INTO "params" VALUES('000','{"type": "Opening", "experiment": "2", "id": "bf5588ca0c034c80", "time": 1799105608.1928983, "user": "fixture", "name": "tickets", "created": 1799105608187}','3d5a36a57fc64c98928daee244c726d1');
INSERT INTO "params" VALUES('001','{"type": "RowSet", "experiment": "2", "id": "2e481464968b422d", "time": 1799105608.2116387, "user": "fixture", "hash": "f8959e8f4993381504c88a6a4f50d90bb699f302627cd222079cd97a593bbbb7", "size": 2, "inputs": ["text"], "key": ["text"], "match": "folded", "rows": "3c92697fce24c8c091c411f5f87852a2", "index": "231dcc1d50b2c4cd13bfe829d3f66051"}','3d5a36a57fc64c98928daee244c726d1');
INSERT INTO "params" VALUES('002','{"type": "DatasetVersion", "experiment": "2", "id": "c15accd38f7e44a2", "time": 1799105608.2191095, "user": "fixture", "name": "mistake", "version": 1, "hash": "08f1bb5f0e0aa3a8bca7d8a1069d56551f6ea739ddbf0ea4c93a7ce167b3c235", "splits": {"train": "2e481464968b422d"}, "inputs": ["text"], "key": ["text"], "match": "folded", "group_by": null, "groups": {}, "near_threshold": 0.8, "near": "96ef6e28d5aa3ede8c7c914c2f78848b"}','3d5a36a57fc64c98928daee244c726d1');
INSERT INTO "params" VALUES('003','{"type": "Retirement", "experiment": "2", "id": "c9cdbcb8a62641bd", "time": 1799105608.2231483, "user": "fixture", "name": "mistake", "versions": [1], "reason": "The wrong file."}','3d5a36a57fc64c98928daee244c726d1');
INSERT INTO "params" VALUES('004','{"type": "RowSet", "experiment": "2", "id": "abc228eadde6415d", "time": 1799105608.2293031, "user": "fixture", "hash": "334ea7cff56a14a32369f698e1d980c2de44b4ee32216454d864a447d9b16cd6", "size": 4, "inputs": ["text"], "key": ["text"], "match": "folded", "rows": "9f0b7dd2a7f5c0096b0a908416060db4", "index": "5abc01b9cf06adf699f919f7e12a0849"}','3d5a36a57fc64c98928daee244c726d1');
INSERT INTO "params" VALUES('005','{"type": "RowSet", "experiment": "2", "id": "4ba70bae784641ed", "time": 1799105608.2360563, "user": "fixture", "hash": "06ee34e4cbdbad7a129450a442f6be1d1b0d3de9589598c010f9a2fd4b0cc94c", "size": 3, "inputs": ["text"], "key": ["text"], "match": "folded", "rows": "d0ba6bc6c9af393bc53edab3f43126db", "index": "0d9d09eb28a86c66fc2387173c096247"}','3d5a36a57fc64c98928daee244c726d1');
INSERT INTO "params" VALUES('006','{"type": "RowSet", "experiment": "2", "id": "54bc4a831ab146e2", "time": 1799105608.2402925, "user": "fixture", "hash": "1e0f10fa8177755b5eb5f569c0b127ff7d1658105189ee3f106bf46f7762faa7", "size": 3, "inputs": ["text"], "key": ["text"], "match": "folded", "rows": "4ff4dccb2d9cc5716f7220b87fb7ad99", "index": "0fc1ca84278e053d07cafc5959db71e7"}','3d5a36a57fc64c98928daee244c726d1');
INSERT INTO "params" VALUES('007','{"type": "DatasetVersion", "experiment": "2", "id": "95389dcb60ea42c2", "time": 1799105608.2528014, "user": "fixture", "name": "tickets", "version": 1, "hash": "ed8f4f4a20b9210496fcc820bfca2e0d798b53d5218485e828468e584fbf9bbb", "splits": {"train": "abc228eadde6415d", "val": "4ba70bae784641ed", "test": "54bc4a831ab146e2"}, "inputs": ["text"], "key": ["text"], "match": "folded", "group_by": null, "groups": {}, "near_threshold": 0.8, "near": "96ef6e28d5aa3ede8c7c914c2f78848b"}','3d5a36a57fc64c98928daee244c726d1');
INSERT INTO "params" VALUES('next','7ba63eed108540c6a434e9e5a02d53fb','3d5a36a57fc64c98928daee244c726d1');
INSERT INTO "params" VALUES('000','{"type": "Budget", "experiment": "2", "id": "2534532f43f343bc", "time": 1799105608.256462, "user": "fixture", "name": "tickets", "uses": 10}','7ba63eed108540c6a434e9e5a02d53fb');
INSERT INTO "params" VALUES('001','{"type": "MetricVersion", "experiment": "2", "id": "6ad0fe774c594f87", "time": 1799105608.2849305, "user": "fixture", "name": "exact", "label": null, "version": "ebbba2eb", "record": "03f69f23f2549128d90e38ec70588c34"}','7ba63eed108540c6a434e9e5a02d53fb');
INSERT INTO "params" VALUES('002','{"type": "UseOfTest", "experiment": "2", "id": "0dfb8db048864c5f", "time": 1799105608.289199, "user": "fixture", "name": "tickets", "hash": "1e0f10fa8177755b5eb5f569c0b127ff7d1658105189ee3f106bf46f7762faa7", "rows": 3, "program": "64cf3948968ed2cf2c7c1b6638cb6cf22201c2ef0898e2022e1138ff874170d4"}','7ba63eed108540c6a434e9e5a02d53fb');
INSERT INTO "params" VALUES('dataset.name','tickets','f6249f7a69dc4952936ffff3378b369e');
INSERT INTO "params" VALUES('dataset.hash','1e0f10fa8177755b5eb5f569c0b127ff7d1658105189ee3f106bf46f7762faa7','f6249f7a69dc4952936ffff3378b369e');
INSERT INTO "params" VALUES('dataset.version','1','f6249f7a69dc4952936ffff3378b369e');
INSERT INTO "params" VALUES('metric.name','exact','f6249f7a69dc4952936ffff3378b369e');
INSERT INTO "params" VALUES('metric.version','ebbba2eb','f6249f7a69dc4952936ffff3378b369e');
INSERT INTO "params" VALUES('program.name','Predict','f6249f7a69dc4952936ffff3378b369e');
INSERT INTO "params" VALUES('program.hash','64cf3948968ed2cf2c7c1b6638cb6cf22201c2ef0898e2022e1138ff874170d4','f6249f7a69dc4952936ffff3378b369e');
INSERT INTO "params" VALUES('model','stand-in/nearest-demo','f6249f7a69dc4952936ffff3378b369e');
INSERT INTO "params" VALUES('model.engine','CountingStandIn','f6249f7a69dc4952936ffff3378b369e');
INSERT INTO "params" VALUES('003','{"type": "Baseline", "experiment": "2", "id": "cdf4298bb0b540ce", "time": 1799105608.3590157, "user": "fixture", "name": "production", "run_id": "f6249f7a69dc4952936ffff3378b369e", "dataset_name": "tickets", "dataset_hash": "1e0f10fa8177755b5eb5f569c0b127ff7d1658105189ee3f106bf46f7762faa7", "metric_name": "exact", "metric_version": "ebbba2eb", "original": "f6249f7a69dc4952936ffff3378b369e", "program": "Predict 64cf3948", "score": 0.0, "score_without_near": null, "selection": false, "note": "", "imported": null}','7ba63eed108540c6a434e9e5a02d53fb');
INSERT INTO "params" VALUES('004','{"type": "MetricVersion", "experiment": "2", "id": "5586ad43d20f42a5", "time": 1799105608.3748105, "user": "fixture", "name": "quality", "label": "1", "version": "1+340025fb", "record": "b4ec8099dbafa4cc180be74068e7d921"}','7ba63eed108540c6a434e9e5a02d53fb');
INSERT INTO "params" VALUES('dataset.name','tickets','4fa5042a132f4879a8e3cca9a39ce7e3');
INSERT INTO "params" VALUES('dataset.hash','1e0f10fa8177755b5eb5f569c0b127ff7d1658105189ee3f106bf46f7762faa7','4fa5042a132f4879a8e3cca9a39ce7e3');
INSERT INTO "params" VALUES('dataset.version','1','4fa5042a132f4879a8e3cca9a39ce7e3');
INSERT INTO "params" VALUES('metric.name','quality','4fa5042a132f4879a8e3cca9a39ce7e3');
INSERT INTO "params" VALUES('metric.version','1+340025fb','4fa5042a132f4879a8e3cca9a39ce7e3');
INSERT INTO "params" VALUES('program.name','Predict','4fa5042a132f4879a8e3cca9a39ce7e3');
INSERT INTO "params" VALUES('program.hash','64cf3948968ed2cf2c7c1b6638cb6cf22201c2ef0898e2022e1138ff874170d4','4fa5042a132f4879a8e3cca9a39ce7e3');
INSERT INTO "params" VALUES('model','stand-in/nearest-demo','4fa5042a132f4879a8e3cca9a39ce7e3');
INSERT INTO "params" VALUES('model.engine','CountingStandIn','4fa5042a132f4879a8e3cca9a39ce7e3');
INSERT INTO "params" VALUES('005','{"type": "Rescoring", "experiment": "2", "id": "b519232131484f00", "time": 1799105608.4149492, "user": "fixture", "original": "f6249f7a69dc4952936ffff3378b369e", "run_id": "4fa5042a132f4879a8e3cca9a39ce7e3", "metric_name": "quality", "metric_version": "1+340025fb", "score": 0.06666666666666667, "score_without_near": null}','7ba63eed108540c6a434e9e5a02d53fb');
INSERT INTO "params" VALUES('dataset.name','tickets','f4c788c812e2422b874edb6c0dbb7933');
INSERT INTO "params" VALUES('dataset.hash','06ee34e4cbdbad7a129450a442f6be1d1b0d3de9589598c010f9a2fd4b0cc94c','f4c788c812e2422b874edb6c0dbb7933');
INSERT INTO "params" VALUES('dataset.version','1','f4c788c812e2422b874edb6c0dbb7933');
INSERT INTO "params" VALUES('metric.name','exact','f4c788c812e2422b874edb6c0dbb7933');
INSERT INTO "params" VALUES('metric.version','ebbba2eb','f4c788c812e2422b874edb6c0dbb7933');
INSERT INTO "params" VALUES('optimizer','BootstrapFewShotWithRandomSearch','f4c788c812e2422b874edb6c0dbb7933');
INSERT INTO "params" VALUES('optimizer.max_rounds','1','f4c788c812e2422b874edb6c0dbb7933');
INSERT INTO "params" VALUES('optimizer.min_num_samples','1','f4c788c812e2422b874edb6c0dbb7933');
INSERT INTO "params" VALUES('optimizer.max_num_samples','4','f4c788c812e2422b874edb6c0dbb7933');
INSERT INTO "params" VALUES('optimizer.num_candidate_sets','0','f4c788c812e2422b874edb6c0dbb7933');
INSERT INTO "params" VALUES('optimizer.max_labeled_demos','2','f4c788c812e2422b874edb6c0dbb7933');
INSERT INTO "params" VALUES('006','{"type": "Learning", "experiment": "2", "id": "2d7c3b2b21034070", "time": 1799105608.4576745, "user": "fixture", "optimization": "712a212fec894f6f9edc151a18d61878", "optimizer": "BootstrapFewShotWithRandomSearch", "marks": ["239e6edee9da9904", "86299f848b7ba5da"], "learned": ["abc228eadde6415d"], "selected": ["4ba70bae784641ed"], "ancestors": []}','7ba63eed108540c6a434e9e5a02d53fb');
INSERT INTO "params" VALUES('demos','0','3d6b7e2e9a994b31b3f17bf2c634e7aa');
INSERT INTO "params" VALUES('seed','-3','3d6b7e2e9a994b31b3f17bf2c634e7aa');
INSERT INTO "params" VALUES('dataset.name','tickets','3d6b7e2e9a994b31b3f17bf2c634e7aa');
INSERT INTO "params" VALUES('dataset.hash','06ee34e4cbdbad7a129450a442f6be1d1b0d3de9589598c010f9a2fd4b0cc94c','3d6b7e2e9a994b31b3f17bf2c634e7aa');
INSERT INTO "params" VALUES('dataset.version','1','3d6b7e2e9a994b31b3f17bf2c634e7aa');
INSERT INTO "params" VALUES('metric.name','exact','3d6b7e2e9a994b31b3f17bf2c634e7aa');
INSERT INTO "params" VALUES('metric.version','ebbba2eb','3d6b7e2e9a994b31b3f17bf2c634e7aa');
INSERT INTO "params" VALUES('program.name','Predict','3d6b7e2e9a994b31b3f17bf2c634e7aa');
INSERT INTO "params" VALUES('program.hash','64cf3948968ed2cf2c7c1b6638cb6cf22201c2ef0898e2022e1138ff874170d4','3d6b7e2e9a994b31b3f17bf2c634e7aa');
INSERT INTO "params" VALUES('model','stand-in/nearest-demo','3d6b7e2e9a994b31b3f17bf2c634e7aa');
INSERT INTO "params" VALUES('model.engine','CountingStandIn','3d6b7e2e9a994b31b3f17bf2c634e7aa');
INSERT INTO "params" VALUES('007','{"type": "Learning", "experiment": "2", "id": "e344840e3a4647f0", "time": 1799105608.4902766, "user": "fixture", "optimization": "712a212fec894f6f9edc151a18d61878", "optimizer": "BootstrapFewShotWithRandomSearch", "marks": ["09e53a57637f3cf7", "4c8147c4278cfe4a"], "learned": ["abc228eadde6415d"], "selected": ["4ba70bae784641ed"], "ancestors": []}','7ba63eed108540c6a434e9e5a02d53fb');
INSERT INTO "params" VALUES('demos','2','e738c429cb314b2dae4b1bab5c82d64b');
INSERT INTO "params" VALUES('seed','-2','e738c429cb314b2dae4b1bab5c82d64b');
INSERT INTO "params" VALUES('dataset.name','tickets','e738c429cb314b2dae4b1bab5c82d64b');
INSERT INTO "params" VALUES('dataset.hash','06ee34e4cbdbad7a129450a442f6be1d1b0d3de9589598c010f9a2fd4b0cc94c','e738c429cb314b2dae4b1bab5c82d64b');
INSERT INTO "params" VALUES('dataset.version','1','e738c429cb314b2dae4b1bab5c82d64b');
INSERT INTO "params" VALUES('metric.name','exact','e738c429cb314b2dae4b1bab5c82d64b');
INSERT INTO "params" VALUES('metric.version','ebbba2eb','e738c429cb314b2dae4b1bab5c82d64b');
INSERT INTO "params" VALUES('program.name','Predict','e738c429cb314b2dae4b1bab5c82d64b');
INSERT INTO "params" VALUES('program.hash','4d3f564743823d319a7287fe5c3cacbc9f3d167882b9f50abd80faa8ce374ba8','e738c429cb314b2dae4b1bab5c82d64b');
INSERT INTO "params" VALUES('model','stand-in/nearest-demo','e738c429cb314b2dae4b1bab5c82d64b');
INSERT INTO "params" VALUES('model.engine','CountingStandIn','e738c429cb314b2dae4b1bab5c82d64b');
INSERT INTO "params" VALUES('demos','2','131e9793254f4d90abbcde8f9b4bd203');
INSERT INTO "params" VALUES('seed','-1','131e9793254f4d90abbcde8f9b4bd203');
INSERT INTO "params" VALUES('dataset.name','tickets','131e9793254f4d90abbcde8f9b4bd203');
INSERT INTO "params" VALUES('dataset.hash','06ee34e4cbdbad7a129450a442f6be1d1b0d3de9589598c010f9a2fd4b0cc94c','131e9793254f4d90abbcde8f9b4bd203');
INSERT INTO "params" VALUES('dataset.version','1','131e9793254f4d90abbcde8f9b4bd203');
INSERT INTO "params" VALUES('metric.name','exact','131e9793254f4d90abbcde8f9b4bd203');
INSERT INTO "params" VALUES('metric.version','ebbba2eb','131e9793254f4d90abbcde8f9b4bd203');
INSERT INTO "params" VALUES('program.name','Predict','131e9793254f4d90abbcde8f9b4bd203');
INSERT INTO "params" VALUES('program.hash','a4476ddcb617b26331257753799f42fd1882d3b9d92730f44a6894bbb97ff2c1','131e9793254f4d90abbcde8f9b4bd203');
INSERT INTO "params" VALUES('model','stand-in/nearest-demo','131e9793254f4d90abbcde8f9b4bd203');
INSERT INTO "params" VALUES('model.engine','CountingStandIn','131e9793254f4d90abbcde8f9b4bd203');
INSERT INTO "params" VALUES('program.name','Predict','f4c788c812e2422b874edb6c0dbb7933');
INSERT INTO "params" VALUES('program.hash','64cf3948968ed2cf2c7c1b6638cb6cf22201c2ef0898e2022e1138ff874170d4','f4c788c812e2422b874edb6c0dbb7933');
INSERT INTO "params" VALUES('model','stand-in/nearest-demo','f4c788c812e2422b874edb6c0dbb7933');
INSERT INTO "params" VALUES('model.engine','CountingStandIn','f4c788c812e2422b874edb6c0dbb7933');
INSERT INTO "params" VALUES('dataset.name','tickets','37f5f1a981a1400fbe70e5653bf55c2e');
INSERT INTO "params" VALUES('dataset.hash','06ee34e4cbdbad7a129450a442f6be1d1b0d3de9589598c010f9a2fd4b0cc94c','37f5f1a981a1400fbe70e5653bf55c2e');
INSERT INTO "params" VALUES('dataset.version','1','37f5f1a981a1400fbe70e5653bf55c2e');
INSERT INTO "params" VALUES('metric.name','quality','37f5f1a981a1400fbe70e5653bf55c2e');
INSERT INTO "params" VALUES('metric.version','1+340025fb','37f5f1a981a1400fbe70e5653bf55c2e');
INSERT INTO "params" VALUES('optimizer','BootstrapFewShotWithRandomSearch','37f5f1a981a1400fbe70e5653bf55c2e');
INSERT INTO "params" VALUES('optimizer.max_rounds','1','37f5f1a981a1400fbe70e5653bf55c2e');
INSERT INTO "params" VALUES('optimizer.min_num_samples','1','37f5f1a981a1400fbe70e5653bf55c2e');
INSERT INTO "params" VALUES('optimizer.max_num_samples','4','37f5f1a981a1400fbe70e5653bf55c2e');
INSERT INTO "params" VALUES('optimizer.num_candidate_sets','0','37f5f1a981a1400fbe70e5653bf55c2e');
INSERT INTO "params" VALUES('optimizer.max_labeled_demos','2','37f5f1a981a1400fbe70e5653bf55c2e');
INSERT INTO "params" VALUES('demos','0','22498b5e19f540648a2fe0a4ba9b9728');
INSERT INTO "params" VALUES('seed','-3','22498b5e19f540648a2fe0a4ba9b9728');
INSERT INTO "params" VALUES('dataset.name','tickets','22498b5e19f540648a2fe0a4ba9b9728');
INSERT INTO "params" VALUES('dataset.hash','06ee34e4cbdbad7a129450a442f6be1d1b0d3de9589598c010f9a2fd4b0cc94c','22498b5e19f540648a2fe0a4ba9b9728');
INSERT INTO "params" VALUES('dataset.version','1','22498b5e19f540648a2fe0a4ba9b9728');
INSERT INTO "params" VALUES('metric.name','quality','22498b5e19f540648a2fe0a4ba9b9728');
INSERT INTO "params" VALUES('metric.version','1+340025fb','22498b5e19f540648a2fe0a4ba9b9728');
INSERT INTO "params" VALUES('program.name','Predict','22498b5e19f540648a2fe0a4ba9b9728');
INSERT INTO "params" VALUES('program.hash','64cf3948968ed2cf2c7c1b6638cb6cf22201c2ef0898e2022e1138ff874170d4','22498b5e19f540648a2fe0a4ba9b9728');
INSERT INTO "params" VALUES('model','stand-in/nearest-demo','22498b5e19f540648a2fe0a4ba9b9728');
INSERT INTO "params" VALUES('model.engine','CountingStandIn','22498b5e19f540648a2fe0a4ba9b9728');
INSERT INTO "params" VALUES('demos','2','7eca1dc8ab75438e9ac24284ae8bfa73');
INSERT INTO "params" VALUES('seed','-2','7eca1dc8ab75438e9ac24284ae8bfa73');
INSERT INTO "params" VALUES('dataset.name','tickets','7eca1dc8ab75438e9ac24284ae8bfa73');
INSERT INTO "params" VALUES('dataset.hash','06ee34e4cbdbad7a129450a442f6be1d1b0d3de9589598c010f9a2fd4b0cc94c','7eca1dc8ab75438e9ac24284ae8bfa73');
INSERT INTO "params" VALUES('dataset.version','1','7eca1dc8ab75438e9ac24284ae8bfa73');
INSERT INTO "params" VALUES('metric.name','quality','7eca1dc8ab75438e9ac24284ae8bfa73');
INSERT INTO "params" VALUES('metric.version','1+340025fb','7eca1dc8ab75438e9ac24284ae8bfa73');
INSERT INTO "params" VALUES('program.name','Predict','7eca1dc8ab75438e9ac24284ae8bfa73');
INSERT INTO "params" VALUES('program.hash','4d3f564743823d319a7287fe5c3cacbc9f3d167882b9f50abd80faa8ce374ba8','7eca1dc8ab75438e9ac24284ae8bfa73');
INSERT INTO "params" VALUES('model','stand-in/nearest-demo','7eca1dc8ab75438e9ac24284ae8bfa73');
INSERT INTO "params" VALUES('model.engine','CountingStandIn','7eca1dc8ab75438e9ac24284ae8bfa73');
INSERT INTO "params" VALUES('demos','2','05bceb80a62e4b5aade58ff4f183d857');
INSERT INTO "params" VALUES('seed','-1','05bceb80a62e4b5aade58ff4f183d857');
INSERT INTO "params" VALUES('dataset.name','tickets','05bceb80a62e4b5aade58ff4f183d857');
INSERT INTO "params" VALUES('dataset.hash','06ee34e4cbdbad7a129450a442f6be1d1b0d3de9589598c010f9a2fd4b0cc94c','05bceb80a62e4b5aade58ff4f183d857');
INSERT INTO "params" VALUES('dataset.version','1','05bceb80a62e4b5aade58ff4f183d857');
INSERT INTO "params" VALUES('metric.name','quality','05bceb80a62e4b5aade58ff4f183d857');
INSERT INTO "params" VALUES('metric.version','1+340025fb','05bceb80a62e4b5aade58ff4f183d857');
INSERT INTO "params" VALUES('program.name','Predict','05bceb80a62e4b5aade58ff4f183d857');
INSERT INTO "params" VALUES('program.hash','a4476ddcb617b26331257753799f42fd1882d3b9d92730f44a6894bbb97ff2c1','05bceb80a62e4b5aade58ff4f183d857');
INSERT INTO "params" VALUES('model','stand-in/nearest-demo','05bceb80a62e4b5aade58ff4f183d857');
INSERT INTO "params" VALUES('model.engine','CountingStandIn','05bceb80a62e4b5aade58ff4f183d857');
INSERT INTO "params" VALUES('program.name','Predict','37f5f1a981a1400fbe70e5653bf55c2e');
INSERT INTO "params" VALUES('program.hash','64cf3948968ed2cf2c7c1b6638cb6cf22201c2ef0898e2022e1138ff874170d4','37f5f1a981a1400fbe70e5653bf55c2e');
INSERT INTO "params" VALUES('model','stand-in/nearest-demo','37f5f1a981a1400fbe70e5653bf55c2e');
INSERT INTO "params" VALUES('model.engine','CountingStandIn','37f5f1a981a1400fbe70e5653bf55c2e');
INSERT INTO "params" VALUES('next','1bee720936fc476b9327af2bca1f28ea','7ba63eed108540c6a434e9e5a02d53fb');
INSERT INTO "params" VALUES('000','{"type": "Rescoring", "experiment": "2", "id": "0ba4306e4d6b481f", "time": 1799105608.6992447, "user": "fixture", "original": "f4c788c812e2422b874edb6c0dbb7933", "run_id": "37f5f1a981a1400fbe70e5653bf55c2e", "metric_name": "quality", "metric_version": "1+340025fb", "score": 0.13333333333333333, "score_without_near": null}','1bee720936fc476b9327af2bca1f28ea');
INSERT INTO "params" VALUES('001','{"type": "Reranking", "experiment": "2", "id": "0a47320df18045c2", "time": 1799105608.7225838, "user": "fixture", "original": "f4c788c812e2422b874edb6c0dbb7933", "run_id": "37f5f1a981a1400fbe70e5653bf55c2e", "optimizer": "BootstrapFewShotWithRandomSearch", "old_version": "ebbba2eb", "new_version": "1+340025fb", "old_winner": "trial-0001", "new_winner": "trial-0001"}','1bee720936fc476b9327af2bca1f28ea');
INSERT INTO "params" VALUES('dataset.name','tickets','45a3e1168e9643f581a0fa95d726e215');
INSERT INTO "params" VALUES('dataset.hash','06ee34e4cbdbad7a129450a442f6be1d1b0d3de9589598c010f9a2fd4b0cc94c','45a3e1168e9643f581a0fa95d726e215');
INSERT INTO "params" VALUES('dataset.version','1','45a3e1168e9643f581a0fa95d726e215');
INSERT INTO "params" VALUES('metric.name','exact','45a3e1168e9643f581a0fa95d726e215');
INSERT INTO "params" VALUES('metric.version','ebbba2eb','45a3e1168e9643f581a0fa95d726e215');
INSERT INTO "params" VALUES('optimizer','BootstrapFewShot','45a3e1168e9643f581a0fa95d726e215');
INSERT INTO "params" VALUES('optimizer.max_bootstrapped_demos','4','45a3e1168e9643f581a0fa95d726e215');
INSERT INTO "params" VALUES('optimizer.max_labeled_demos','0','45a3e1168e9643f581a0fa95d726e215');
INSERT INTO "params" VALUES('optimizer.max_rounds','1','45a3e1168e9643f581a0fa95d726e215');
INSERT INTO "params" VALUES('002','{"type": "Learning", "experiment": "2", "id": "90dfb36d217f49be", "time": 1799105608.744639, "user": "fixture", "optimization": "0e3fb7cecf9c44338044f2847b48241f", "optimizer": "BootstrapFewShot", "marks": ["31420e26f086fef7", "3e5b513bb6681573", "563dd272aeb4bea9", "708e9969d6115aa0", "b8f95d19341b57df", "cd5ec28c879bc660", "d30d2d5888169754", "f07a48ae5e0b731f"], "learned": ["abc228eadde6415d"], "selected": [], "ancestors": []}','1bee720936fc476b9327af2bca1f28ea');
INSERT INTO "params" VALUES('program.name','TwoStage','45a3e1168e9643f581a0fa95d726e215');
INSERT INTO "params" VALUES('program.hash','377377317377cc2d6ec79795e50943920c184e4fd1120ad978c65d3f7061d019','45a3e1168e9643f581a0fa95d726e215');
INSERT INTO "params" VALUES('model','stand-in/nearest-demo','45a3e1168e9643f581a0fa95d726e215');
INSERT INTO "params" VALUES('model.engine','CountingStandIn','45a3e1168e9643f581a0fa95d726e215');
INSERT INTO "params" VALUES('003','{"type": "Refusal", "experiment": "2", "id": "cce80d5483be4203", "time": 1799105608.8015273, "user": "fixture", "action": "evaluate", "rule": "train rows", "message": "Refused to evaluate Predict: 4 of 4 rows would leak.\n  row 1 (text=''Clicking Export gives a 500 error.'') is train in tickets v1\n  row 2 (text=''Notifications fire three times for every message.'') is train in tickets v1\n  row 3 (text=''pw reset link says invalid token'') is train in tickets v1\n  row 4 (text=''Plant showed up with its stem snapped and the pot cracked.'') is train in tickets v1\nEvaluate on val or test, keep the safe rows with tracker.without_leaks(rows, program), or run a diagnostic under `with tracker.allow_train(reason):`."}','1bee720936fc476b9327af2bca1f28ea');
INSERT INTO "params" VALUES('dataset.name','tickets','87fd457db0af4cbcb51ff74a38e2e029');
INSERT INTO "params" VALUES('dataset.hash','21e8fe802f94c157d0af696ef9ebf1225ddbe96a16c186bf5e6931a76bbd054f','87fd457db0af4cbcb51ff74a38e2e029');
INSERT INTO "params" VALUES('dataset.version','1','87fd457db0af4cbcb51ff74a38e2e029');
INSERT INTO "params" VALUES('metric.name','exact','87fd457db0af4cbcb51ff74a38e2e029');
INSERT INTO "params" VALUES('metric.version','ebbba2eb','87fd457db0af4cbcb51ff74a38e2e029');
INSERT INTO "params" VALUES('program.name','Predict','87fd457db0af4cbcb51ff74a38e2e029');
INSERT INTO "params" VALUES('program.hash','64cf3948968ed2cf2c7c1b6638cb6cf22201c2ef0898e2022e1138ff874170d4','87fd457db0af4cbcb51ff74a38e2e029');
INSERT INTO "params" VALUES('model','stand-in/nearest-demo','87fd457db0af4cbcb51ff74a38e2e029');
INSERT INTO "params" VALUES('model.engine','CountingStandIn','87fd457db0af4cbcb51ff74a38e2e029');
INSERT INTO "params" VALUES('004','{"type": "Cleaning", "experiment": "2", "id": "51feb20e20e54aaa", "time": 1799105608.862864, "user": "fixture", "hash": "8423b86b2af692f6aef58399eb82d3ef3e8b3962c65503b933e189559c4d7615", "rows": 2, "dropped": 1, "program": null}','1bee720936fc476b9327af2bca1f28ea');
INSERT INTO "params" VALUES('005','{"type": "MetricVersion", "experiment": "2", "id": "58156b5f2aa94f84", "time": 1799105608.8831496, "user": "fixture", "name": "<lambda>", "label": null, "version": "88652f17", "record": "2df34389d1eea9d77a4bfc917c360057"}','1bee720936fc476b9327af2bca1f28ea');
INSERT INTO "params" VALUES('dataset.name','tickets','8a53b64d588149549618bde818f00a78');
INSERT INTO "params" VALUES('dataset.hash','06ee34e4cbdbad7a129450a442f6be1d1b0d3de9589598c010f9a2fd4b0cc94c','8a53b64d588149549618bde818f00a78');
INSERT INTO "params" VALUES('dataset.version','1','8a53b64d588149549618bde818f00a78');
INSERT INTO "params" VALUES('metric.name','<lambda>','8a53b64d588149549618bde818f00a78');
INSERT INTO "params" VALUES('metric.version','88652f17','8a53b64d588149549618bde818f00a78');
INSERT INTO "params" VALUES('program.name','Predict','8a53b64d588149549618bde818f00a78');
INSERT INTO "params" VALUES('program.hash','64cf3948968ed2cf2c7c1b6638cb6cf22201c2ef0898e2022e1138ff874170d4','8a53b64d588149549618bde818f00a78');
INSERT INTO "params" VALUES('model','stand-in/nearest-demo','8a53b64d588149549618bde818f00a78');
INSERT INTO "params" VALUES('model.engine','CountingStandIn','8a53b64d588149549618bde818f00a78');
INSERT INTO "params" VALUES('006','{"type": "RowSet", "experiment": "2", "id": "010afbb92b174af7", "time": 1799105608.942492, "user": "fixture", "hash": "d9b954122b512cd5b72761f63c9940dfb100460406cb4c7e7157e93fb9c06336", "size": 12, "inputs": ["value"], "key": ["value"], "match": "folded", "rows": "69a4f921b78aabc166b55ae57cb51a71", "index": "272f07119aee27fe38d88e1f23641a93"}','1bee720936fc476b9327af2bca1f28ea');
INSERT INTO "params" VALUES('007','{"type": "DatasetVersion", "experiment": "2", "id": "fcea28f6f38f4470", "time": 1799105608.9455757, "user": "fixture", "name": "values", "version": 1, "hash": "473cc1a6ae18ca1015baa57b8d382334111ef578902b701171255b596f96a4c8", "splits": {"val": "010afbb92b174af7"}, "inputs": ["value"], "key": ["value"], "match": "folded", "group_by": null, "groups": {}, "near_threshold": 0.8, "near": "96ef6e28d5aa3ede8c7c914c2f78848b"}','1bee720936fc476b9327af2bca1f28ea');
INSERT INTO "params" VALUES('next','45981b4c3e2d420991df2956dbd16825','1bee720936fc476b9327af2bca1f28ea');
INSERT INTO "params" VALUES('000','{"type": "MetricVersion", "experiment": "2", "id": "0dd5f85302574964", "time": 1799105608.9547474, "user": "fixture", "name": "<lambda>", "label": null, "version": "47555b9b", "record": "32f6160470183a94214e62c24d877c09"}','45981b4c3e2d420991df2956dbd16825');
INSERT INTO "params" VALUES('dataset.name','values','dff22947b1f74a15a06d296d90750749');
INSERT INTO "params" VALUES('dataset.hash','d9b954122b512cd5b72761f63c9940dfb100460406cb4c7e7157e93fb9c06336','dff22947b1f74a15a06d296d90750749');
INSERT INTO "params" VALUES('dataset.version','1','dff22947b1f74a15a06d296d90750749');
INSERT INTO "params" VALUES('metric.name','<lambda>','dff22947b1f74a15a06d296d90750749');
INSERT INTO "params" VALUES('metric.version','47555b9b','dff22947b1f74a15a06d296d90750749');
INSERT INTO "params" VALUES('program.name','echo','dff22947b1f74a15a06d296d90750749');
INSERT INTO "params" VALUES('program.hash','31ef6d39aa5e18da04d286ad4f483bedeff34ee6b89d0f8369ac6a66b7670d63','dff22947b1f74a15a06d296d90750749');
INSERT INTO "params" VALUES('model','stand-in/nearest-demo','dff22947b1f74a15a06d296d90750749');
INSERT INTO "params" VALUES('model.engine','CountingStandIn','dff22947b1f74a15a06d296d90750749');
CREATE TABLE "registered_model_aliases" (
	alias VARCHAR(256) NOT NULL, 
	version INTEGER NOT NULL, 
	name VARCHAR(256) NOT NULL, 
	workspace VARCHAR(63) DEFAULT 'default' NOT NULL, 
	CONSTRAINT registered_model_alias_pk PRIMARY KEY (workspace, name, alias), 
	CONSTRAINT fk_registered_model_aliases_registered_models FOREIGN KEY(workspace, name) REFERENCES registered_models (workspace, name) ON DELETE CASCADE ON UPDATE CASCADE
);
CREATE TABLE "registered_model_tags" (
	"key" VARCHAR(250) NOT NULL, 
	value VARCHAR(5000), 
	name VARCHAR(256) NOT NULL, 
	workspace VARCHAR(63) DEFAULT 'default' NOT NULL, 
	CONSTRAINT registered_model_tag_pk PRIMARY KEY (workspace, "key", name), 
	CONSTRAINT fk_registered_model_tags_registered_models FOREIGN KEY(workspace, name) REFERENCES registered_models (workspace, name) ON UPDATE CASCADE
);
CREATE TABLE "registered_models" (
	name VARCHAR(256) NOT NULL, 
	creation_time BIGINT, 
	last_updated_time BIGINT, 
	description VARCHAR(5000), 
	workspace VARCHAR(63) DEFAULT 'default' NOT NULL, 
	CONSTRAINT registered_model_pk PRIMARY KEY (workspace, name)
);
CREATE TABLE review_queue_items (
	queue_id VARCHAR(36) NOT NULL, 
	item_type VARCHAR(16) NOT NULL, 
	item_id VARCHAR(50) NOT NULL, 
	status VARCHAR(16) NOT NULL, 
	completed_by VARCHAR(250), 
	completed_time_ms BIGINT, 
	creation_time_ms BIGINT NOT NULL, 
	last_update_time_ms BIGINT NOT NULL, 
	CONSTRAINT review_queue_items_pk PRIMARY KEY (queue_id, item_id), 
	CONSTRAINT fk_review_queue_items_queue_id FOREIGN KEY(queue_id) REFERENCES review_queues (queue_id) ON DELETE CASCADE
);
CREATE TABLE review_queue_label_schemas (
	queue_id VARCHAR(36) NOT NULL, 
	schema_id VARCHAR(36) NOT NULL, 
	CONSTRAINT review_queue_label_schemas_pk PRIMARY KEY (queue_id, schema_id), 
	CONSTRAINT fk_review_queue_label_schemas_queue_id FOREIGN KEY(queue_id) REFERENCES review_queues (queue_id) ON DELETE CASCADE
);
CREATE TABLE review_queue_users (
	queue_id VARCHAR(36) NOT NULL, 
	user_id VARCHAR(250) NOT NULL, 
	CONSTRAINT review_queue_users_pk PRIMARY KEY (queue_id, user_id), 
	CONSTRAINT fk_review_queue_users_queue_id FOREIGN KEY(queue_id) REFERENCES review_queues (queue_id) ON DELETE CASCADE
);
CREATE TABLE review_queues (
	queue_id VARCHAR(36) NOT NULL, 
	experiment_id INTEGER NOT NULL, 
	name VARCHAR(250) NOT NULL, 
	queue_type VARCHAR(16) NOT NULL, 
	created_by VARCHAR(255), 
	creation_time_ms BIGINT NOT NULL, 
	last_update_time_ms BIGINT NOT NULL, 
	name_key VARCHAR(250) NOT NULL, 
	CONSTRAINT review_queues_pk PRIMARY KEY (queue_id), 
	CONSTRAINT fk_review_queues_experiment_id FOREIGN KEY(experiment_id) REFERENCES experiments (experiment_id) ON DELETE CASCADE, 
	CONSTRAINT uq_review_queues_experiment_name_key UNIQUE (experiment_id, name_key)
);
CREATE TABLE "runs" (
	run_uuid VARCHAR(32) NOT NULL, 
	name VARCHAR(250), 
	source_type VARCHAR(20), 
	source_name VARCHAR(500), 
	entry_point_name VARCHAR(50), 
	user_id VARCHAR(256), 
	status VARCHAR(9), 
	start_time BIGINT, 
	end_time BIGINT, 
	source_version VARCHAR(50), 
	lifecycle_stage VARCHAR(20), 
	artifact_uri VARCHAR(200), 
	experiment_id INTEGER, deleted_time BIGINT, 
	CONSTRAINT run_pk PRIMARY KEY (run_uuid), 
	CONSTRAINT runs_lifecycle_stage CHECK (lifecycle_stage IN ('active', 'deleted')), 
	CONSTRAINT source_type CHECK (source_type IN ('NOTEBOOK', 'JOB', 'LOCAL', 'UNKNOWN', 'PROJECT')), 
	FOREIGN KEY(experiment_id) REFERENCES experiments (experiment_id), 
	CHECK (status IN ('SCHEDULED', 'FAILED', 'FINISHED', 'RUNNING', 'KILLED'))
);
INSERT INTO "runs" VALUES('3d5a36a57fc64c98928daee244c726d1','ledger','UNKNOWN','','','unknown','FINISHED',1799105608149,NULL,'','active','mlartifacts/7a03ac5f03f7/3d5a36a57fc64c98928daee244c726d1/artifacts',1,NULL);
INSERT INTO "runs" VALUES('7ba63eed108540c6a434e9e5a02d53fb','ledger','UNKNOWN','','','unknown','FINISHED',1799105608256,NULL,'','active','mlartifacts/7a03ac5f03f7/7ba63eed108540c6a434e9e5a02d53fb/artifacts',1,NULL);
INSERT INTO "runs" VALUES('f6249f7a69dc4952936ffff3378b369e','before','UNKNOWN','','','fixture','FINISHED',1799105608294,1799105608332,'','active','mlartifacts/81774d3f0748/f6249f7a69dc4952936ffff3378b369e/artifacts',2,NULL);
INSERT INTO "runs" VALUES('4fa5042a132f4879a8e3cca9a39ce7e3','before, re-scored','UNKNOWN','','','fixture','FINISHED',1799105608377,1799105608380,'','active','mlartifacts/81774d3f0748/4fa5042a132f4879a8e3cca9a39ce7e3/artifacts',2,NULL);
INSERT INTO "runs" VALUES('f4c788c812e2422b874edb6c0dbb7933','BootstrapFewShotWithRandomSearch','UNKNOWN','','','fixture','FINISHED',1799105608429,1799105608554,'','active','mlartifacts/81774d3f0748/f4c788c812e2422b874edb6c0dbb7933/artifacts',2,NULL);
INSERT INTO "runs" VALUES('3d6b7e2e9a994b31b3f17bf2c634e7aa','trial-0001','UNKNOWN','','','fixture','FINISHED',1799105608439,1799105608447,'','active','mlartifacts/81774d3f0748/3d6b7e2e9a994b31b3f17bf2c634e7aa/artifacts',2,NULL);
INSERT INTO "runs" VALUES('e738c429cb314b2dae4b1bab5c82d64b','trial-0002','UNKNOWN','','','fixture','FINISHED',1799105608458,1799105608470,'','active','mlartifacts/81774d3f0748/e738c429cb314b2dae4b1bab5c82d64b/artifacts',2,NULL);
INSERT INTO "runs" VALUES('131e9793254f4d90abbcde8f9b4bd203','trial-0003','UNKNOWN','','','fixture','FINISHED',1799105608490,1799105608498,'','active','mlartifacts/81774d3f0748/131e9793254f4d90abbcde8f9b4bd203/artifacts',2,NULL);
INSERT INTO "runs" VALUES('37f5f1a981a1400fbe70e5653bf55c2e','BootstrapFewShotWithRandomSearch, re-scored','UNKNOWN','','','fixture','FINISHED',1799105608601,1799105608682,'','active','mlartifacts/81774d3f0748/37f5f1a981a1400fbe70e5653bf55c2e/artifacts',2,NULL);
INSERT INTO "runs" VALUES('22498b5e19f540648a2fe0a4ba9b9728','trial-0001','UNKNOWN','','','fixture','FINISHED',1799105608602,1799105608603,'','active','mlartifacts/81774d3f0748/22498b5e19f540648a2fe0a4ba9b9728/artifacts',2,NULL);
INSERT INTO "runs" VALUES('7eca1dc8ab75438e9ac24284ae8bfa73','trial-0002','UNKNOWN','','','fixture','FINISHED',1799105608636,1799105608639,'','active','mlartifacts/81774d3f0748/7eca1dc8ab75438e9ac24284ae8bfa73/artifacts',2,NULL);
INSERT INTO "runs" VALUES('05bceb80a62e4b5aade58ff4f183d857','trial-0003','UNKNOWN','','','fixture','FINISHED',1799105608657,1799105608663,'','active','mlartifacts/81774d3f0748/05bceb80a62e4b5aade58ff4f183d857/artifacts',2,NULL);
INSERT INTO "runs" VALUES('1bee720936fc476b9327af2bca1f28ea','ledger','UNKNOWN','','','unknown','FINISHED',1799105608702,NULL,'','active','mlartifacts/7a03ac5f03f7/1bee720936fc476b9327af2bca1f28ea/artifacts',1,NULL);
INSERT INTO "runs" VALUES('45a3e1168e9643f581a0fa95d726e215','BootstrapFewShot','UNKNOWN','','','fixture','FINISHED',1799105608730,1799105608766,'','active','mlartifacts/81774d3f0748/45a3e1168e9643f581a0fa95d726e215/artifacts',2,NULL);
INSERT INTO "runs" VALUES('87fd457db0af4cbcb51ff74a38e2e029','Predict on train','UNKNOWN','','','fixture','FINISHED',1799105608808,1799105608818,'','active','mlartifacts/81774d3f0748/87fd457db0af4cbcb51ff74a38e2e029/artifacts',2,NULL);
INSERT INTO "runs" VALUES('8a53b64d588149549618bde818f00a78','incomplete','UNKNOWN','','','fixture','FAILED',1799105608888,1799105608922,'','active','mlartifacts/81774d3f0748/8a53b64d588149549618bde818f00a78/artifacts',2,NULL);
INSERT INTO "runs" VALUES('45981b4c3e2d420991df2956dbd16825','ledger','UNKNOWN','','','unknown','FINISHED',1799105608954,NULL,'','active','mlartifacts/7a03ac5f03f7/45981b4c3e2d420991df2956dbd16825/artifacts',1,NULL);
INSERT INTO "runs" VALUES('dff22947b1f74a15a06d296d90750749','values','UNKNOWN','','','fixture','FINISHED',1799105608975,1799105608978,'','active','mlartifacts/81774d3f0748/dff22947b1f74a15a06d296d90750749/artifacts',2,NULL);
CREATE TABLE scheduler_leases (
	lease_key VARCHAR(255) NOT NULL, 
	acquired_at BIGINT NOT NULL, 
	ttl_seconds INTEGER NOT NULL, 
	CONSTRAINT scheduler_leases_pk PRIMARY KEY (lease_key)
);
CREATE TABLE scorer_tags (
	scorer_id VARCHAR(36) NOT NULL, 
	"key" VARCHAR(250) NOT NULL, 
	value TEXT NOT NULL, 
	CONSTRAINT scorer_tag_pk PRIMARY KEY (scorer_id, "key"), 
	CONSTRAINT fk_scorer_tags_scorer_id FOREIGN KEY(scorer_id) REFERENCES scorers (scorer_id) ON DELETE CASCADE
);
CREATE TABLE scorer_versions (
	scorer_id VARCHAR(36) NOT NULL, 
	scorer_version INTEGER NOT NULL, 
	serialized_scorer TEXT NOT NULL, 
	creation_time BIGINT, 
	CONSTRAINT scorer_version_pk PRIMARY KEY (scorer_id, scorer_version), 
	CONSTRAINT fk_scorer_versions_scorer_id FOREIGN KEY(scorer_id) REFERENCES scorers (scorer_id) ON DELETE CASCADE
);
CREATE TABLE scorers (
	experiment_id INTEGER NOT NULL, 
	scorer_name VARCHAR(256) NOT NULL, 
	scorer_id VARCHAR(36) NOT NULL, 
	CONSTRAINT scorer_pk PRIMARY KEY (scorer_id), 
	CONSTRAINT fk_scorers_experiment_id FOREIGN KEY(experiment_id) REFERENCES experiments (experiment_id) ON DELETE CASCADE
);
CREATE TABLE "secrets" (
	secret_id VARCHAR(36) NOT NULL, 
	secret_name VARCHAR(255) NOT NULL, 
	encrypted_value BLOB NOT NULL, 
	wrapped_dek BLOB NOT NULL, 
	kek_version INTEGER NOT NULL, 
	masked_value VARCHAR(500) NOT NULL, 
	provider VARCHAR(64), 
	auth_config TEXT, 
	description TEXT, 
	created_by VARCHAR(255), 
	created_at BIGINT NOT NULL, 
	last_updated_by VARCHAR(255), 
	last_updated_at BIGINT NOT NULL, 
	workspace VARCHAR(63) DEFAULT 'default' NOT NULL, 
	CONSTRAINT secrets_pk PRIMARY KEY (secret_id), 
	CONSTRAINT uq_secrets_workspace_secret_name UNIQUE (workspace, secret_name)
);
CREATE TABLE skill_aliases (
	workspace VARCHAR(63) DEFAULT 'default' NOT NULL, 
	organization VARCHAR(64) DEFAULT '' NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	alias VARCHAR(256) NOT NULL, 
	version INTEGER NOT NULL, 
	CONSTRAINT skill_aliases_pk PRIMARY KEY (workspace, organization, name, alias), 
	CONSTRAINT skill_aliases_skill_fkey FOREIGN KEY(workspace, organization, name) REFERENCES skills (workspace, organization, name) ON DELETE CASCADE ON UPDATE CASCADE
);
CREATE TABLE skill_tags (
	workspace VARCHAR(63) DEFAULT 'default' NOT NULL, 
	organization VARCHAR(64) DEFAULT '' NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	"key" VARCHAR(250) NOT NULL, 
	value TEXT, 
	CONSTRAINT skill_tags_pk PRIMARY KEY (workspace, organization, name, "key"), 
	CONSTRAINT skill_tags_skill_fkey FOREIGN KEY(workspace, organization, name) REFERENCES skills (workspace, organization, name) ON DELETE CASCADE ON UPDATE CASCADE
);
CREATE TABLE skill_version_tags (
	workspace VARCHAR(63) DEFAULT 'default' NOT NULL, 
	organization VARCHAR(64) DEFAULT '' NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	version INTEGER NOT NULL, 
	"key" VARCHAR(250) NOT NULL, 
	value TEXT, 
	CONSTRAINT skill_version_tags_pk PRIMARY KEY (workspace, organization, name, version, "key"), 
	CONSTRAINT skill_version_tags_version_fkey FOREIGN KEY(workspace, organization, name, version) REFERENCES skill_versions (workspace, organization, name, version) ON DELETE CASCADE ON UPDATE CASCADE
);
CREATE TABLE skill_versions (
	workspace VARCHAR(63) DEFAULT 'default' NOT NULL, 
	organization VARCHAR(64) DEFAULT '' NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	version INTEGER NOT NULL, 
	source_type VARCHAR(20), 
	source VARCHAR(2048), 
	ref VARCHAR(2048), 
	subpath VARCHAR(2048), 
	digest VARCHAR(64), 
	status VARCHAR(20) DEFAULT 'active' NOT NULL, 
	created_by VARCHAR(256), 
	last_updated_by VARCHAR(256), 
	created_at BIGINT NOT NULL, 
	last_updated_at BIGINT NOT NULL, 
	CONSTRAINT skill_versions_pk PRIMARY KEY (workspace, organization, name, version), 
	CONSTRAINT skill_versions_skill_fkey FOREIGN KEY(workspace, organization, name) REFERENCES skills (workspace, organization, name) ON DELETE CASCADE ON UPDATE CASCADE
);
CREATE TABLE skills (
	workspace VARCHAR(63) DEFAULT 'default' NOT NULL, 
	organization VARCHAR(64) DEFAULT '' NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	description TEXT, 
	icons JSON, 
	search_text TEXT, 
	created_by VARCHAR(256), 
	last_updated_by VARCHAR(256), 
	created_at BIGINT NOT NULL, 
	last_updated_at BIGINT NOT NULL, 
	CONSTRAINT skills_pk PRIMARY KEY (workspace, organization, name)
);
CREATE TABLE span_metrics (
	trace_id VARCHAR(50) NOT NULL, 
	span_id VARCHAR(50) NOT NULL, 
	"key" VARCHAR(250) NOT NULL, 
	value FLOAT, 
	CONSTRAINT span_metrics_pk PRIMARY KEY (trace_id, span_id, "key"), 
	CONSTRAINT fk_span_metrics_span FOREIGN KEY(trace_id, span_id) REFERENCES spans (trace_id, span_id) ON DELETE CASCADE
);
CREATE TABLE "spans" (
	trace_id VARCHAR(50) NOT NULL, 
	experiment_id INTEGER NOT NULL, 
	span_id VARCHAR(50) NOT NULL, 
	parent_span_id VARCHAR(50), 
	name TEXT, 
	type VARCHAR(500), 
	status VARCHAR(50) NOT NULL, 
	start_time_unix_nano BIGINT NOT NULL, 
	end_time_unix_nano BIGINT, 
	duration_ns BIGINT GENERATED ALWAYS AS (end_time_unix_nano - start_time_unix_nano) STORED, 
	content TEXT NOT NULL, 
	input_cost FLOAT, 
	output_cost FLOAT, 
	total_cost FLOAT, 
	model_name VARCHAR(500), 
	model_provider VARCHAR(500), 
	CONSTRAINT spans_pk PRIMARY KEY (trace_id, span_id), 
	CONSTRAINT fk_spans_experiment_id FOREIGN KEY(experiment_id) REFERENCES experiments (experiment_id), 
	CONSTRAINT fk_spans_trace_id FOREIGN KEY(trace_id) REFERENCES trace_info (request_id) ON DELETE CASCADE
);
CREATE TABLE sql_assessment_daily_rollups (
	id INTEGER NOT NULL, 
	experiment_id INTEGER NOT NULL, 
	rollup_day DATE NOT NULL, 
	metric_name VARCHAR(250) NOT NULL, 
	grouping_set VARCHAR(50) NOT NULL, 
	sample_count BIGINT NOT NULL, 
	sum_value FLOAT, 
	min_value FLOAT, 
	max_value FLOAT, 
	CONSTRAINT sql_assessment_daily_rollups_pk PRIMARY KEY (id)
);
CREATE TABLE sql_span_cost_daily_rollups (
	id INTEGER NOT NULL, 
	experiment_id INTEGER NOT NULL, 
	rollup_day DATE NOT NULL, 
	metric_name VARCHAR(250) NOT NULL, 
	grouping_set VARCHAR(50) NOT NULL, 
	model_name VARCHAR(500), 
	model_provider VARCHAR(500), 
	sample_count BIGINT NOT NULL, 
	sum_value FLOAT, 
	min_value FLOAT, 
	max_value FLOAT, 
	CONSTRAINT sql_span_cost_daily_rollups_pk PRIMARY KEY (id)
);
CREATE TABLE sql_trace_metric_daily_rollups (
	id INTEGER NOT NULL, 
	experiment_id INTEGER NOT NULL, 
	rollup_day DATE NOT NULL, 
	metric_name VARCHAR(250) NOT NULL, 
	grouping_set VARCHAR(50) NOT NULL, 
	trace_status VARCHAR(50), 
	sample_count BIGINT NOT NULL, 
	sum_value FLOAT, 
	min_value FLOAT, 
	max_value FLOAT, 
	p50_value FLOAT, 
	p90_value FLOAT, 
	p99_value FLOAT, 
	CONSTRAINT sql_trace_metric_daily_rollups_pk PRIMARY KEY (id)
);
CREATE TABLE sql_trace_rollup_rebuild_queue (
	experiment_id INTEGER NOT NULL, 
	rollup_day DATE NOT NULL, 
	rollup_family VARCHAR(50) NOT NULL, 
	CONSTRAINT sql_trace_rollup_rebuild_queue_pk PRIMARY KEY (experiment_id, rollup_day, rollup_family)
);
CREATE TABLE "tags" (
	"key" VARCHAR(250) NOT NULL, 
	value VARCHAR(8000), 
	run_uuid VARCHAR(32) NOT NULL, 
	CONSTRAINT tag_pk PRIMARY KEY ("key", run_uuid), 
	FOREIGN KEY(run_uuid) REFERENCES runs (run_uuid)
);
INSERT INTO "tags" VALUES('tracking.root','candidate','3d5a36a57fc64c98928daee244c726d1');
INSERT INTO "tags" VALUES('mlflow.runName','ledger','3d5a36a57fc64c98928daee244c726d1');
INSERT INTO "tags" VALUES('mlflow.runName','ledger','7ba63eed108540c6a434e9e5a02d53fb');
INSERT INTO "tags" VALUES('tracking.format','1','f6249f7a69dc4952936ffff3378b369e');
INSERT INTO "tags" VALUES('tracking.kind','evaluation','f6249f7a69dc4952936ffff3378b369e');
INSERT INTO "tags" VALUES('tracking.split','test','f6249f7a69dc4952936ffff3378b369e');
INSERT INTO "tags" VALUES('mlflow.runColor','#0072b2','f6249f7a69dc4952936ffff3378b369e');
INSERT INTO "tags" VALUES('tracking.work','fb9eef792c9099c0ab92d76f24696f46','f6249f7a69dc4952936ffff3378b369e');
INSERT INTO "tags" VALUES('tracking.id','4fe72263fafe4a988b74f6a0abdf0ec2','f6249f7a69dc4952936ffff3378b369e');
INSERT INTO "tags" VALUES('mlflow.user','fixture','f6249f7a69dc4952936ffff3378b369e');
INSERT INTO "tags" VALUES('mlflow.runName','before','f6249f7a69dc4952936ffff3378b369e');
INSERT INTO "tags" VALUES('mlflow.loggedArtifacts','[{"path": "results.json", "type": "table"}]','f6249f7a69dc4952936ffff3378b369e');
INSERT INTO "tags" VALUES('mlflow.note.content','Score 0.000, 95% interval 0.000 to 0.561. Pass rate 0.000.

Program: Predict 64cf3948 on stand-in/nearest-demo

Data: tickets v1 test (3 rows, hash 1e0f10fa)

Metric: exact ebbba2eb

Used: 3 model calls, 385 tokens, 0.0 s','f6249f7a69dc4952936ffff3378b369e');
INSERT INTO "tags" VALUES('tracking.baseline','production','f6249f7a69dc4952936ffff3378b369e');
INSERT INTO "tags" VALUES('tracking.format','1','4fa5042a132f4879a8e3cca9a39ce7e3');
INSERT INTO "tags" VALUES('tracking.kind','evaluation','4fa5042a132f4879a8e3cca9a39ce7e3');
INSERT INTO "tags" VALUES('tracking.rescored_from','f6249f7a69dc4952936ffff3378b369e','4fa5042a132f4879a8e3cca9a39ce7e3');
INSERT INTO "tags" VALUES('tracking.split','test','4fa5042a132f4879a8e3cca9a39ce7e3');
INSERT INTO "tags" VALUES('mlflow.runColor','#e69f00','4fa5042a132f4879a8e3cca9a39ce7e3');
INSERT INTO "tags" VALUES('tracking.id','d91afd5e74c64e2f8f0fe169b5c6c1b7','4fa5042a132f4879a8e3cca9a39ce7e3');
INSERT INTO "tags" VALUES('mlflow.user','fixture','4fa5042a132f4879a8e3cca9a39ce7e3');
INSERT INTO "tags" VALUES('mlflow.runName','before, re-scored','4fa5042a132f4879a8e3cca9a39ce7e3');
INSERT INTO "tags" VALUES('mlflow.loggedArtifacts','[{"path": "results.json", "type": "table"}]','4fa5042a132f4879a8e3cca9a39ce7e3');
INSERT INTO "tags" VALUES('mlflow.note.content','Score 0.067, 95% interval 0.000 to 0.370. Pass rate 0.000. Axes: intent 0.000 (0.000 to 0.561), team 0.333 (0.061 to 0.792).

Program: Predict 64cf3948 on stand-in/nearest-demo

Data: tickets v1 test (3 rows, hash 1e0f10fa)

Metric: quality 1+340025fb

Re-scored from the run f6249f7a69dc4952936ffff3378b369e, with no program call.

Used: 0 model calls, 0 tokens, 0.0 s','4fa5042a132f4879a8e3cca9a39ce7e3');
INSERT INTO "tags" VALUES('tracking.format','1','f4c788c812e2422b874edb6c0dbb7933');
INSERT INTO "tags" VALUES('tracking.kind','optimization','f4c788c812e2422b874edb6c0dbb7933');
INSERT INTO "tags" VALUES('tracking.split','val','f4c788c812e2422b874edb6c0dbb7933');
INSERT INTO "tags" VALUES('mlflow.runColor','#0072b2','f4c788c812e2422b874edb6c0dbb7933');
INSERT INTO "tags" VALUES('tracking.id','712a212fec894f6f9edc151a18d61878','f4c788c812e2422b874edb6c0dbb7933');
INSERT INTO "tags" VALUES('mlflow.user','fixture','f4c788c812e2422b874edb6c0dbb7933');
INSERT INTO "tags" VALUES('mlflow.runName','BootstrapFewShotWithRandomSearch','f4c788c812e2422b874edb6c0dbb7933');
INSERT INTO "tags" VALUES('tracking.format','1','3d6b7e2e9a994b31b3f17bf2c634e7aa');
INSERT INTO "tags" VALUES('tracking.kind','trial','3d6b7e2e9a994b31b3f17bf2c634e7aa');
INSERT INTO "tags" VALUES('tracking.split','val','3d6b7e2e9a994b31b3f17bf2c634e7aa');
INSERT INTO "tags" VALUES('mlflow.loggedArtifacts','[{"path": "results.json", "type": "table"}]','3d6b7e2e9a994b31b3f17bf2c634e7aa');
INSERT INTO "tags" VALUES('mlflow.note.content','Score 0.000 (selection), 95% interval 0.000 to 0.561. Pass rate 0.000.

This is a selection score: 3 of these rows helped to choose the program.

Program: Predict 64cf3948 on stand-in/nearest-demo

Data: tickets v1 val (3 rows, hash 06ee34e4)

Metric: exact ebbba2eb

Used: 3 model calls, 390 tokens, 0.0 s','3d6b7e2e9a994b31b3f17bf2c634e7aa');
INSERT INTO "tags" VALUES('tracking.selection','true','3d6b7e2e9a994b31b3f17bf2c634e7aa');
INSERT INTO "tags" VALUES('mlflow.runColor','#0072b2','3d6b7e2e9a994b31b3f17bf2c634e7aa');
INSERT INTO "tags" VALUES('tracking.id','769b9139c6d946ffbd980c438a829374','3d6b7e2e9a994b31b3f17bf2c634e7aa');
INSERT INTO "tags" VALUES('mlflow.user','fixture','3d6b7e2e9a994b31b3f17bf2c634e7aa');
INSERT INTO "tags" VALUES('mlflow.parentRunId','f4c788c812e2422b874edb6c0dbb7933','3d6b7e2e9a994b31b3f17bf2c634e7aa');
INSERT INTO "tags" VALUES('tracking.optimization','BootstrapFewShotWithRandomSearch f4c788c8','3d6b7e2e9a994b31b3f17bf2c634e7aa');
INSERT INTO "tags" VALUES('mlflow.runName','trial-0001','3d6b7e2e9a994b31b3f17bf2c634e7aa');
INSERT INTO "tags" VALUES('tracking.format','1','e738c429cb314b2dae4b1bab5c82d64b');
INSERT INTO "tags" VALUES('tracking.kind','trial','e738c429cb314b2dae4b1bab5c82d64b');
INSERT INTO "tags" VALUES('tracking.split','val','e738c429cb314b2dae4b1bab5c82d64b');
INSERT INTO "tags" VALUES('mlflow.loggedArtifacts','[{"path": "results.json", "type": "table"}]','e738c429cb314b2dae4b1bab5c82d64b');
INSERT INTO "tags" VALUES('mlflow.note.content','Score 0.000 (selection), 95% interval 0.000 to 0.561. Pass rate 0.000.

This is a selection score: 3 of these rows helped to choose the program.

Program: Predict 4d3f5647 on stand-in/nearest-demo

Data: tickets v1 val (3 rows, hash 06ee34e4)

Metric: exact ebbba2eb

Used: 3 model calls, 474 tokens, 0.0 s','e738c429cb314b2dae4b1bab5c82d64b');
INSERT INTO "tags" VALUES('tracking.selection','true','e738c429cb314b2dae4b1bab5c82d64b');
INSERT INTO "tags" VALUES('mlflow.runColor','#0072b2','e738c429cb314b2dae4b1bab5c82d64b');
INSERT INTO "tags" VALUES('tracking.id','7a01f2a6fe3d42a8875e06ae0d6fe368','e738c429cb314b2dae4b1bab5c82d64b');
INSERT INTO "tags" VALUES('mlflow.user','fixture','e738c429cb314b2dae4b1bab5c82d64b');
INSERT INTO "tags" VALUES('mlflow.parentRunId','f4c788c812e2422b874edb6c0dbb7933','e738c429cb314b2dae4b1bab5c82d64b');
INSERT INTO "tags" VALUES('tracking.optimization','BootstrapFewShotWithRandomSearch f4c788c8','e738c429cb314b2dae4b1bab5c82d64b');
INSERT INTO "tags" VALUES('mlflow.runName','trial-0002','e738c429cb314b2dae4b1bab5c82d64b');
INSERT INTO "tags" VALUES('tracking.format','1','131e9793254f4d90abbcde8f9b4bd203');
INSERT INTO "tags" VALUES('tracking.kind','trial','131e9793254f4d90abbcde8f9b4bd203');
INSERT INTO "tags" VALUES('tracking.split','val','131e9793254f4d90abbcde8f9b4bd203');
INSERT INTO "tags" VALUES('mlflow.loggedArtifacts','[{"path": "results.json", "type": "table"}]','131e9793254f4d90abbcde8f9b4bd203');
INSERT INTO "tags" VALUES('mlflow.note.content','Score 0.000 (selection), 95% interval 0.000 to 0.561. Pass rate 0.000.

This is a selection score: 3 of these rows helped to choose the program.

Program: Predict a4476ddc on stand-in/nearest-demo

Data: tickets v1 val (3 rows, hash 06ee34e4)

Metric: exact ebbba2eb

Used: 3 model calls, 471 tokens, 0.0 s','131e9793254f4d90abbcde8f9b4bd203');
INSERT INTO "tags" VALUES('tracking.selection','true','131e9793254f4d90abbcde8f9b4bd203');
INSERT INTO "tags" VALUES('mlflow.runColor','#0072b2','131e9793254f4d90abbcde8f9b4bd203');
INSERT INTO "tags" VALUES('tracking.id','309aea25eb5c45e494a938b44f46ac23','131e9793254f4d90abbcde8f9b4bd203');
INSERT INTO "tags" VALUES('mlflow.user','fixture','131e9793254f4d90abbcde8f9b4bd203');
INSERT INTO "tags" VALUES('mlflow.parentRunId','f4c788c812e2422b874edb6c0dbb7933','131e9793254f4d90abbcde8f9b4bd203');
INSERT INTO "tags" VALUES('tracking.optimization','BootstrapFewShotWithRandomSearch f4c788c8','131e9793254f4d90abbcde8f9b4bd203');
INSERT INTO "tags" VALUES('mlflow.runName','trial-0003','131e9793254f4d90abbcde8f9b4bd203');
INSERT INTO "tags" VALUES('mlflow.loggedArtifacts','[{"path": "results.json", "type": "table"}]','f4c788c812e2422b874edb6c0dbb7933');
INSERT INTO "tags" VALUES('mlflow.note.content','Score 0.000 (selection), 95% interval 0.000 to 0.561. Pass rate 0.000.

This is a selection score: 3 of these rows helped to choose the program.

Program: Predict 64cf3948 on stand-in/nearest-demo

Data: tickets v1 val (3 rows, hash 06ee34e4)

Metric: exact ebbba2eb

Used: 13 model calls, 1,929 tokens, 0.1 s

Corrected for picking the best trial, the score is about 0.000. That is an estimate from the same rows; only a test split settles it.

### BootstrapFewShotWithRandomSearch: 3 trials

```
trial-0001  0.000 (selection)  3d6b7e2e  returned
trial-0002  0.000 (selection)  e738c429
trial-0003  0.000 (selection)  131e9793
```

The prompts are unchanged.','f4c788c812e2422b874edb6c0dbb7933');
INSERT INTO "tags" VALUES('tracking.selection','true','f4c788c812e2422b874edb6c0dbb7933');
INSERT INTO "tags" VALUES('tracking.winner','3d6b7e2e9a994b31b3f17bf2c634e7aa','f4c788c812e2422b874edb6c0dbb7933');
INSERT INTO "tags" VALUES('tracking.format','1','37f5f1a981a1400fbe70e5653bf55c2e');
INSERT INTO "tags" VALUES('tracking.kind','optimization','37f5f1a981a1400fbe70e5653bf55c2e');
INSERT INTO "tags" VALUES('tracking.rescored_from','f4c788c812e2422b874edb6c0dbb7933','37f5f1a981a1400fbe70e5653bf55c2e');
INSERT INTO "tags" VALUES('tracking.split','val','37f5f1a981a1400fbe70e5653bf55c2e');
INSERT INTO "tags" VALUES('mlflow.runColor','#e69f00','37f5f1a981a1400fbe70e5653bf55c2e');
INSERT INTO "tags" VALUES('tracking.id','bffdb925eef14454af96eace191a921a','37f5f1a981a1400fbe70e5653bf55c2e');
INSERT INTO "tags" VALUES('mlflow.user','fixture','37f5f1a981a1400fbe70e5653bf55c2e');
INSERT INTO "tags" VALUES('mlflow.runName','BootstrapFewShotWithRandomSearch, re-scored','37f5f1a981a1400fbe70e5653bf55c2e');
INSERT INTO "tags" VALUES('tracking.format','1','22498b5e19f540648a2fe0a4ba9b9728');
INSERT INTO "tags" VALUES('tracking.kind','trial','22498b5e19f540648a2fe0a4ba9b9728');
INSERT INTO "tags" VALUES('tracking.rescored_from','3d6b7e2e9a994b31b3f17bf2c634e7aa','22498b5e19f540648a2fe0a4ba9b9728');
INSERT INTO "tags" VALUES('tracking.split','val','22498b5e19f540648a2fe0a4ba9b9728');
INSERT INTO "tags" VALUES('mlflow.runColor','#e69f00','22498b5e19f540648a2fe0a4ba9b9728');
INSERT INTO "tags" VALUES('tracking.id','f6453566f8af49fcb7fd6dbb0ba1e537','22498b5e19f540648a2fe0a4ba9b9728');
INSERT INTO "tags" VALUES('mlflow.user','fixture','22498b5e19f540648a2fe0a4ba9b9728');
INSERT INTO "tags" VALUES('mlflow.parentRunId','37f5f1a981a1400fbe70e5653bf55c2e','22498b5e19f540648a2fe0a4ba9b9728');
INSERT INTO "tags" VALUES('tracking.optimization','BootstrapFewShotWithRandomSearch, re-scored 37f5f1a9','22498b5e19f540648a2fe0a4ba9b9728');
INSERT INTO "tags" VALUES('mlflow.runName','trial-0001','22498b5e19f540648a2fe0a4ba9b9728');
INSERT INTO "tags" VALUES('mlflow.loggedArtifacts','[{"path": "results.json", "type": "table"}]','22498b5e19f540648a2fe0a4ba9b9728');
INSERT INTO "tags" VALUES('mlflow.note.content','Score 0.133 (selection), 95% interval 0.000 to 0.437. Pass rate 0.000. Axes: intent 0.000 (0.000 to 0.561), team 0.667 (0.208 to 0.939).

This is a selection score: 3 of these rows helped to choose the program.

Program: Predict 64cf3948 on stand-in/nearest-demo

Data: tickets v1 val (3 rows, hash 06ee34e4)

Metric: quality 1+340025fb

Re-scored from the run 3d6b7e2e9a994b31b3f17bf2c634e7aa, with no program call.

Used: 0 model calls, 0 tokens, 0.0 s','22498b5e19f540648a2fe0a4ba9b9728');
INSERT INTO "tags" VALUES('tracking.selection','true','22498b5e19f540648a2fe0a4ba9b9728');
INSERT INTO "tags" VALUES('tracking.format','1','7eca1dc8ab75438e9ac24284ae8bfa73');
INSERT INTO "tags" VALUES('tracking.kind','trial','7eca1dc8ab75438e9ac24284ae8bfa73');
INSERT INTO "tags" VALUES('tracking.rescored_from','e738c429cb314b2dae4b1bab5c82d64b','7eca1dc8ab75438e9ac24284ae8bfa73');
INSERT INTO "tags" VALUES('tracking.split','val','7eca1dc8ab75438e9ac24284ae8bfa73');
INSERT INTO "tags" VALUES('mlflow.runColor','#e69f00','7eca1dc8ab75438e9ac24284ae8bfa73');
INSERT INTO "tags" VALUES('tracking.id','0cb8ce38142240b49aa3e11b901b2fea','7eca1dc8ab75438e9ac24284ae8bfa73');
INSERT INTO "tags" VALUES('mlflow.user','fixture','7eca1dc8ab75438e9ac24284ae8bfa73');
INSERT INTO "tags" VALUES('mlflow.parentRunId','37f5f1a981a1400fbe70e5653bf55c2e','7eca1dc8ab75438e9ac24284ae8bfa73');
INSERT INTO "tags" VALUES('tracking.optimization','BootstrapFewShotWithRandomSearch, re-scored 37f5f1a9','7eca1dc8ab75438e9ac24284ae8bfa73');
INSERT INTO "tags" VALUES('mlflow.runName','trial-0002','7eca1dc8ab75438e9ac24284ae8bfa73');
INSERT INTO "tags" VALUES('mlflow.loggedArtifacts','[{"path": "results.json", "type": "table"}]','7eca1dc8ab75438e9ac24284ae8bfa73');
INSERT INTO "tags" VALUES('mlflow.note.content','Score 0.133 (selection), 95% interval 0.000 to 0.437. Pass rate 0.000. Axes: intent 0.000 (0.000 to 0.561), team 0.667 (0.208 to 0.939).

This is a selection score: 3 of these rows helped to choose the program.

Program: Predict 4d3f5647 on stand-in/nearest-demo

Data: tickets v1 val (3 rows, hash 06ee34e4)

Metric: quality 1+340025fb

Re-scored from the run e738c429cb314b2dae4b1bab5c82d64b, with no program call.

Used: 0 model calls, 0 tokens, 0.0 s','7eca1dc8ab75438e9ac24284ae8bfa73');
INSERT INTO "tags" VALUES('tracking.selection','true','7eca1dc8ab75438e9ac24284ae8bfa73');
INSERT INTO "tags" VALUES('tracking.format','1','05bceb80a62e4b5aade58ff4f183d857');
INSERT INTO "tags" VALUES('tracking.kind','trial','05bceb80a62e4b5aade58ff4f183d857');
INSERT INTO "tags" VALUES('tracking.rescored_from','131e9793254f4d90abbcde8f9b4bd203','05bceb80a62e4b5aade58ff4f183d857');
INSERT INTO "tags" VALUES('tracking.split','val','05bceb80a62e4b5aade58ff4f183d857');
INSERT INTO "tags" VALUES('mlflow.runColor','#e69f00','05bceb80a62e4b5aade58ff4f183d857');
INSERT INTO "tags" VALUES('tracking.id','09951a412d3646d0b94dbd0492ed6364','05bceb80a62e4b5aade58ff4f183d857');
INSERT INTO "tags" VALUES('mlflow.user','fixture','05bceb80a62e4b5aade58ff4f183d857');
INSERT INTO "tags" VALUES('mlflow.parentRunId','37f5f1a981a1400fbe70e5653bf55c2e','05bceb80a62e4b5aade58ff4f183d857');
INSERT INTO "tags" VALUES('tracking.optimization','BootstrapFewShotWithRandomSearch, re-scored 37f5f1a9','05bceb80a62e4b5aade58ff4f183d857');
INSERT INTO "tags" VALUES('mlflow.runName','trial-0003','05bceb80a62e4b5aade58ff4f183d857');
INSERT INTO "tags" VALUES('mlflow.loggedArtifacts','[{"path": "results.json", "type": "table"}]','05bceb80a62e4b5aade58ff4f183d857');
INSERT INTO "tags" VALUES('mlflow.note.content','Score 0.133 (selection), 95% interval 0.000 to 0.437. Pass rate 0.000. Axes: intent 0.000 (0.000 to 0.561), team 0.667 (0.208 to 0.939).

This is a selection score: 3 of these rows helped to choose the program.

Program: Predict a4476ddc on stand-in/nearest-demo

Data: tickets v1 val (3 rows, hash 06ee34e4)

Metric: quality 1+340025fb

Re-scored from the run 131e9793254f4d90abbcde8f9b4bd203, with no program call.

Used: 0 model calls, 0 tokens, 0.0 s','05bceb80a62e4b5aade58ff4f183d857');
INSERT INTO "tags" VALUES('tracking.selection','true','05bceb80a62e4b5aade58ff4f183d857');
INSERT INTO "tags" VALUES('mlflow.loggedArtifacts','[{"path": "results.json", "type": "table"}]','37f5f1a981a1400fbe70e5653bf55c2e');
INSERT INTO "tags" VALUES('mlflow.note.content','Score 0.133 (selection), 95% interval 0.000 to 0.437. Pass rate 0.000. Axes: intent 0.000 (0.000 to 0.561), team 0.667 (0.208 to 0.939).

This is a selection score: 3 of these rows helped to choose the program.

Program: Predict 64cf3948 on stand-in/nearest-demo

Data: tickets v1 val (3 rows, hash 06ee34e4)

Metric: quality 1+340025fb

Re-scored from the run f4c788c812e2422b874edb6c0dbb7933, with no program call.

Used: 0 model calls, 0 tokens, 0.1 s

### BootstrapFewShotWithRandomSearch: 3 trials

```
trial-0001  0.133 (selection)  22498b5e  returned
trial-0002  0.133 (selection)  7eca1dc8
trial-0003  0.133 (selection)  05bceb80
```

The prompts are unchanged.','37f5f1a981a1400fbe70e5653bf55c2e');
INSERT INTO "tags" VALUES('tracking.selection','true','37f5f1a981a1400fbe70e5653bf55c2e');
INSERT INTO "tags" VALUES('tracking.winner','22498b5e19f540648a2fe0a4ba9b9728','37f5f1a981a1400fbe70e5653bf55c2e');
INSERT INTO "tags" VALUES('mlflow.runName','ledger','1bee720936fc476b9327af2bca1f28ea');
INSERT INTO "tags" VALUES('tracking.format','1','45a3e1168e9643f581a0fa95d726e215');
INSERT INTO "tags" VALUES('tracking.kind','optimization','45a3e1168e9643f581a0fa95d726e215');
INSERT INTO "tags" VALUES('tracking.split','val','45a3e1168e9643f581a0fa95d726e215');
INSERT INTO "tags" VALUES('mlflow.runColor','#0072b2','45a3e1168e9643f581a0fa95d726e215');
INSERT INTO "tags" VALUES('tracking.id','0e3fb7cecf9c44338044f2847b48241f','45a3e1168e9643f581a0fa95d726e215');
INSERT INTO "tags" VALUES('mlflow.user','fixture','45a3e1168e9643f581a0fa95d726e215');
INSERT INTO "tags" VALUES('mlflow.runName','BootstrapFewShot','45a3e1168e9643f581a0fa95d726e215');
INSERT INTO "tags" VALUES('mlflow.loggedArtifacts','[{"path": "results.json", "type": "table"}]','45a3e1168e9643f581a0fa95d726e215');
INSERT INTO "tags" VALUES('mlflow.note.content','Score 0.000, 95% interval 0.000 to 0.561. Pass rate 0.000.

Program: TwoStage 37737731 on stand-in/nearest-demo

Data: tickets v1 val (3 rows, hash 06ee34e4)

Metric: exact ebbba2eb

Used: 7 model calls, 1,050 tokens, 0.0 s

### BootstrapFewShot: 0 trials

### What changed

```
--- classify before
+++ classify after
@@ -2,2 +2,6 @@
 field words: ["Words:", "${words}"]
 field intent: ["Intent:", "${intent}"]
+demo: {"words": "error. 500 a gives Export Clicking", "intent": "refund"}
+demo: {"words": "message. every for times three fire Notifications", "intent": "refund"}
+demo: {"words": "token invalid says link reset pw", "intent": "refund"}
+demo: {"words": "cracked. pot the and snapped stem its with up showed Plant", "intent": "refund"}
```','45a3e1168e9643f581a0fa95d726e215');
INSERT INTO "tags" VALUES('tracking.format','1','87fd457db0af4cbcb51ff74a38e2e029');
INSERT INTO "tags" VALUES('tracking.kind','evaluation','87fd457db0af4cbcb51ff74a38e2e029');
INSERT INTO "tags" VALUES('tracking.allow_train','A diagnostic.','87fd457db0af4cbcb51ff74a38e2e029');
INSERT INTO "tags" VALUES('tracking.split','train','87fd457db0af4cbcb51ff74a38e2e029');
INSERT INTO "tags" VALUES('mlflow.runColor','#0072b2','87fd457db0af4cbcb51ff74a38e2e029');
INSERT INTO "tags" VALUES('tracking.work','478f70722d9057977f4ac401d544bfdb','87fd457db0af4cbcb51ff74a38e2e029');
INSERT INTO "tags" VALUES('tracking.id','9fc729c1490f4984968d007aba2efb6a','87fd457db0af4cbcb51ff74a38e2e029');
INSERT INTO "tags" VALUES('mlflow.user','fixture','87fd457db0af4cbcb51ff74a38e2e029');
INSERT INTO "tags" VALUES('mlflow.runName','Predict on train','87fd457db0af4cbcb51ff74a38e2e029');
INSERT INTO "tags" VALUES('mlflow.loggedArtifacts','[{"path": "results.json", "type": "table"}]','87fd457db0af4cbcb51ff74a38e2e029');
INSERT INTO "tags" VALUES('mlflow.note.content','Score 0.000 (train), 95% interval 0.000 to 0.793. Pass rate 0.000.

This is a score on training rows, and says little about new ones. Allowed because: A diagnostic.

Program: Predict 64cf3948 on stand-in/nearest-demo

Data: tickets v1 train (1 rows, hash 21e8fe80)

Metric: exact ebbba2eb

Used: 1 model call, 126 tokens, 0.0 s','87fd457db0af4cbcb51ff74a38e2e029');
INSERT INTO "tags" VALUES('tracking.format','1','8a53b64d588149549618bde818f00a78');
INSERT INTO "tags" VALUES('tracking.kind','evaluation','8a53b64d588149549618bde818f00a78');
INSERT INTO "tags" VALUES('tracking.split','val','8a53b64d588149549618bde818f00a78');
INSERT INTO "tags" VALUES('mlflow.runColor','#009e73','8a53b64d588149549618bde818f00a78');
INSERT INTO "tags" VALUES('tracking.work','514d0c06b9376d56c4441bcdd477281e','8a53b64d588149549618bde818f00a78');
INSERT INTO "tags" VALUES('tracking.id','85d7c1ae410440b4b6a51de892f0ab53','8a53b64d588149549618bde818f00a78');
INSERT INTO "tags" VALUES('mlflow.user','fixture','8a53b64d588149549618bde818f00a78');
INSERT INTO "tags" VALUES('mlflow.runName','incomplete','8a53b64d588149549618bde818f00a78');
INSERT INTO "tags" VALUES('mlflow.loggedArtifacts','[{"path": "results.json", "type": "table"}]','8a53b64d588149549618bde818f00a78');
INSERT INTO "tags" VALUES('mlflow.note.content','Incomplete: 3 of 3 rows went unscored, so the run has no score.

Program: Predict 64cf3948 on stand-in/nearest-demo

Data: tickets v1 val (3 rows, hash 06ee34e4)

Metric: &#60;lambda\> 88652f17

Used: 3 model calls, 390 tokens, 0.0 s','8a53b64d588149549618bde818f00a78');
INSERT INTO "tags" VALUES('mlflow.runName','ledger','45981b4c3e2d420991df2956dbd16825');
INSERT INTO "tags" VALUES('tracking.format','1','dff22947b1f74a15a06d296d90750749');
INSERT INTO "tags" VALUES('tracking.kind','evaluation','dff22947b1f74a15a06d296d90750749');
INSERT INTO "tags" VALUES('tracking.lineage','unknown','dff22947b1f74a15a06d296d90750749');
INSERT INTO "tags" VALUES('tracking.split','val','dff22947b1f74a15a06d296d90750749');
INSERT INTO "tags" VALUES('mlflow.runColor','#cc79a7','dff22947b1f74a15a06d296d90750749');
INSERT INTO "tags" VALUES('tracking.work','9c34fdfc8141e80f12aba36745af3631','dff22947b1f74a15a06d296d90750749');
INSERT INTO "tags" VALUES('tracking.id','d82ca028b9664d74b5c8bb22db28aa60','dff22947b1f74a15a06d296d90750749');
INSERT INTO "tags" VALUES('mlflow.user','fixture','dff22947b1f74a15a06d296d90750749');
INSERT INTO "tags" VALUES('mlflow.runName','values','dff22947b1f74a15a06d296d90750749');
INSERT INTO "tags" VALUES('mlflow.loggedArtifacts','[{"path": "results.json", "type": "table"}]','dff22947b1f74a15a06d296d90750749');
INSERT INTO "tags" VALUES('mlflow.note.content','Score 0.917, 95% interval 0.646 to 0.985. Pass rate 0.917.

The program failed on 1 row, scored 0.

Lineage unknown: the guard can''t see inside this program, so it checked registered rows only.

Program: echo 31ef6d39 on stand-in/nearest-demo

Data: values v1 val (12 rows, hash d9b95412)

Metric: &#60;lambda\> 47555b9b

Used: 0 model calls, 0 tokens, 0.0 s','dff22947b1f74a15a06d296d90750749');
CREATE TABLE "trace_info" (
	request_id VARCHAR(50) NOT NULL, 
	experiment_id INTEGER NOT NULL, 
	timestamp_ms BIGINT NOT NULL, 
	execution_time_ms BIGINT, 
	status VARCHAR(50) NOT NULL, 
	client_request_id VARCHAR(50), 
	request_preview VARCHAR(1000), 
	response_preview VARCHAR(1000), 
	db_payload_generation INTEGER DEFAULT '0' NOT NULL, trace_name VARCHAR(4096), session_id VARCHAR(250), input_tokens BIGINT, output_tokens BIGINT, total_tokens BIGINT, cache_read_input_tokens BIGINT, cache_creation_input_tokens BIGINT, cache_creation_input_tokens_above_1hr BIGINT, input_cost FLOAT, output_cost FLOAT, total_cost FLOAT, 
	CONSTRAINT trace_info_pk PRIMARY KEY (request_id), 
	CONSTRAINT fk_trace_info_experiment_id FOREIGN KEY(experiment_id) REFERENCES experiments (experiment_id) ON DELETE CASCADE
);
CREATE TABLE trace_metrics (
	request_id VARCHAR(50) NOT NULL, 
	"key" VARCHAR(250) NOT NULL, 
	value FLOAT, 
	CONSTRAINT trace_metrics_pk PRIMARY KEY (request_id, "key"), 
	CONSTRAINT fk_trace_metrics_request_id FOREIGN KEY(request_id) REFERENCES trace_info (request_id) ON DELETE CASCADE
);
CREATE TABLE "trace_request_metadata" (
	"key" VARCHAR(250) NOT NULL, 
	value VARCHAR(8000), 
	request_id VARCHAR(50) NOT NULL, 
	CONSTRAINT trace_request_metadata_pk PRIMARY KEY ("key", request_id), 
	CONSTRAINT fk_trace_request_metadata_request_id FOREIGN KEY(request_id) REFERENCES trace_info (request_id) ON DELETE CASCADE
);
CREATE TABLE "trace_tags" (
	"key" VARCHAR(250) NOT NULL, 
	value VARCHAR(8000), 
	request_id VARCHAR(50) NOT NULL, 
	CONSTRAINT trace_tag_pk PRIMARY KEY ("key", request_id), 
	CONSTRAINT fk_trace_tags_request_id FOREIGN KEY(request_id) REFERENCES trace_info (request_id) ON DELETE CASCADE
);
CREATE TABLE webhook_events (
	webhook_id VARCHAR(256) NOT NULL, 
	entity VARCHAR(50) NOT NULL, 
	action VARCHAR(50) NOT NULL, 
	CONSTRAINT webhook_event_pk PRIMARY KEY (webhook_id, entity, action), 
	FOREIGN KEY(webhook_id) REFERENCES webhooks (webhook_id) ON DELETE cascade
);
CREATE TABLE "webhooks" (
	webhook_id VARCHAR(256) NOT NULL, 
	name VARCHAR(256) NOT NULL, 
	description VARCHAR(1000), 
	url VARCHAR(500) NOT NULL, 
	status VARCHAR(20) DEFAULT 'ACTIVE' NOT NULL, 
	secret VARCHAR(1000), 
	creation_timestamp BIGINT, 
	last_updated_timestamp BIGINT, 
	deleted_timestamp BIGINT, 
	workspace VARCHAR(63) DEFAULT 'default' NOT NULL, 
	CONSTRAINT webhook_pk PRIMARY KEY (webhook_id)
);
CREATE TABLE workspaces (
	name VARCHAR(63) NOT NULL, 
	description TEXT, 
	default_artifact_root TEXT, trace_archival_location TEXT, trace_archival_retention VARCHAR(32), 
	CONSTRAINT workspaces_pk PRIMARY KEY (name)
);
INSERT INTO "workspaces" VALUES('default','Default workspace for legacy resources',NULL,NULL,NULL);
CREATE INDEX index_metrics_run_uuid ON metrics (run_uuid);
CREATE INDEX index_latest_metrics_run_uuid ON latest_metrics (run_uuid);
CREATE INDEX index_inputs_destination_type_destination_id_source_type ON inputs (destination_type, destination_id, source_type);
CREATE INDEX index_inputs_input_uuid ON inputs (input_uuid);
CREATE INDEX index_params_run_uuid ON params (run_uuid);
CREATE INDEX index_trace_tags_request_id ON trace_tags (request_id);
CREATE INDEX index_trace_request_metadata_request_id ON trace_request_metadata (request_id);
CREATE INDEX index_tags_run_uuid ON tags (run_uuid);
CREATE INDEX index_datasets_dataset_uuid ON datasets (dataset_uuid);
CREATE INDEX index_datasets_experiment_id_dataset_source_type ON datasets (experiment_id, dataset_source_type);
CREATE INDEX index_logged_model_metrics_model_id ON logged_model_metrics (model_id);
CREATE INDEX index_entity_associations_association_id ON entity_associations (association_id);
CREATE INDEX index_entity_associations_reverse_lookup ON entity_associations (destination_type, destination_id, source_type, source_id);
CREATE INDEX idx_webhook_events_entity ON webhook_events (entity);
CREATE INDEX idx_webhook_events_action ON webhook_events (action);
CREATE INDEX idx_webhook_events_entity_action ON webhook_events (entity, action);
CREATE UNIQUE INDEX index_scorers_experiment_id_scorer_name ON scorers (experiment_id, scorer_name);
CREATE INDEX index_scorer_versions_scorer_id ON scorer_versions (scorer_id);
CREATE INDEX index_evaluation_dataset_tags_dataset_id ON evaluation_dataset_tags (dataset_id);
CREATE INDEX index_evaluation_dataset_records_dataset_id ON evaluation_dataset_records (dataset_id);
CREATE INDEX index_endpoint_model_mappings_endpoint_id ON endpoint_model_mappings (endpoint_id);
CREATE INDEX index_endpoint_model_mappings_model_definition_id ON endpoint_model_mappings (model_definition_id);
CREATE INDEX index_endpoint_tags_endpoint_id ON endpoint_tags (endpoint_id);
CREATE INDEX index_trace_metrics_request_id ON trace_metrics (request_id);
CREATE UNIQUE INDEX unique_endpoint_model_linkage_mapping ON endpoint_model_mappings (endpoint_id, model_definition_id, linkage_type);
CREATE INDEX index_span_metrics_trace_id_span_id ON span_metrics (trace_id, span_id);
CREATE INDEX index_evaluation_datasets_name ON evaluation_datasets (name);
CREATE INDEX index_evaluation_datasets_created_time ON evaluation_datasets (created_time);
CREATE INDEX idx_webhooks_name ON webhooks (name);
CREATE INDEX idx_webhooks_status ON webhooks (status);
CREATE TRIGGER prevent_secrets_aad_mutation
BEFORE UPDATE ON secrets
FOR EACH ROW
WHEN OLD.secret_id != NEW.secret_id OR OLD.secret_name != NEW.secret_name
BEGIN
    SELECT RAISE(ABORT, 'secret_id and secret_name are immutable (used as AAD in encryption)');
END;
CREATE INDEX index_model_definitions_provider ON model_definitions (provider);
CREATE INDEX index_model_definitions_secret_id ON model_definitions (secret_id);
CREATE INDEX index_jobs_name_status_creation_time ON jobs (job_name, workspace, status, creation_time);
CREATE INDEX idx_experiments_workspace ON experiments (workspace);
CREATE INDEX idx_registered_models_workspace ON registered_models (workspace);
CREATE INDEX idx_experiments_workspace_creation_time ON experiments (workspace, creation_time);
CREATE INDEX idx_evaluation_datasets_workspace ON evaluation_datasets (workspace);
CREATE INDEX idx_webhooks_workspace ON webhooks (workspace);
CREATE INDEX idx_secrets_workspace ON secrets (workspace);
CREATE INDEX idx_endpoints_workspace ON endpoints (workspace);
CREATE INDEX idx_model_definitions_workspace ON model_definitions (workspace);
CREATE INDEX idx_budget_policies_workspace ON budget_policies (workspace);
CREATE INDEX index_issues_experiment_id ON issues (experiment_id);
CREATE INDEX index_issues_source_run_id ON issues (source_run_id);
CREATE INDEX index_issues_status ON issues (status);
CREATE INDEX index_metrics_run_uuid_key_step ON metrics (run_uuid, "key", step);
CREATE INDEX idx_guardrails_workspace ON guardrails (workspace);
CREATE INDEX idx_guardrails_scorer ON guardrails (scorer_id, scorer_version);
CREATE INDEX idx_guardrail_configs_endpoint_id ON guardrail_configs (endpoint_id);
CREATE INDEX idx_guardrail_configs_guardrail_id ON guardrail_configs (guardrail_id);
CREATE INDEX idx_model_version_tags_workspace_name_version ON model_version_tags (workspace, name, version);
CREATE INDEX idx_registered_model_tags_workspace_name ON registered_model_tags (workspace, name);
CREATE INDEX index_label_schemas_experiment_id ON label_schemas (experiment_id);
CREATE INDEX index_review_queues_experiment_id ON review_queues (experiment_id);
CREATE INDEX index_review_queue_users_user_id ON review_queue_users (user_id);
CREATE INDEX index_review_queue_items_queue_id_status ON review_queue_items (queue_id, status);
CREATE INDEX index_review_queue_items_item_id ON review_queue_items (item_id);
CREATE INDEX index_review_queue_label_schemas_schema_id ON review_queue_label_schemas (schema_id);
CREATE INDEX idx_mcp_server_versions_latest ON mcp_server_versions (workspace, name, status, version_major DESC, version_minor DESC, version_patch DESC);
CREATE INDEX ix_mcp_access_endpoints_server_name ON mcp_access_endpoints (workspace, server_name);
CREATE INDEX ix_mcp_access_endpoints_version ON mcp_access_endpoints (workspace, server_name, server_version);
CREATE INDEX ix_mcp_access_endpoints_alias ON mcp_access_endpoints (workspace, server_name, server_alias);
CREATE INDEX idx_budget_policies_target_value ON budget_policies (target_value);
CREATE INDEX index_trace_info_experiment_id_timestamp_ms ON trace_info (experiment_id, timestamp_ms);
CREATE INDEX index_trace_info_timestamp_ms_request_id ON trace_info (timestamp_ms, request_id);
CREATE INDEX index_assessments_run_id_created_timestamp ON assessments (run_id, created_timestamp);
CREATE INDEX index_assessments_assessment_type ON assessments (assessment_type);
CREATE INDEX index_assessments_last_updated_timestamp ON assessments (last_updated_timestamp);
CREATE INDEX index_assessments_trace_id_created_timestamp ON assessments (trace_id, created_timestamp);
CREATE INDEX index_spans_experiment_id_duration ON spans (experiment_id, duration_ns);
CREATE INDEX index_spans_experiment_id_status_type ON spans (experiment_id, status, type);
CREATE INDEX index_spans_experiment_id_start_time ON spans (experiment_id, start_time_unix_nano);
CREATE INDEX index_spans_experiment_id_type_status ON spans (experiment_id, type, status);
CREATE INDEX index_trace_info_experiment_id_session_id ON trace_info (experiment_id, session_id);
CREATE INDEX idx_trace_rollups_lookup ON sql_trace_metric_daily_rollups (experiment_id, rollup_day, metric_name, grouping_set, trace_status);
CREATE INDEX idx_span_cost_rollups_lookup ON sql_span_cost_daily_rollups (experiment_id, rollup_day, metric_name, grouping_set, model_name, model_provider);
CREATE INDEX idx_assessment_rollups_lookup ON sql_assessment_daily_rollups (experiment_id, rollup_day, metric_name, grouping_set);
CREATE INDEX idx_spans_cost_trace_time_cover ON spans (trace_id, start_time_unix_nano);
CREATE INDEX idx_spans_cost_exp_time_cover ON spans (experiment_id, start_time_unix_nano);
CREATE INDEX idx_assessments_exp_trace_ts ON assessments (experiment_id, trace_timestamp_ms);
CREATE INDEX idx_assessments_exp_trace_ts_name ON assessments (experiment_id, trace_timestamp_ms, name);
CREATE INDEX idx_assessments_exp_name_valid ON assessments (experiment_id, name, valid);
CREATE INDEX index_job_locks_job_id ON job_locks (job_id);
CREATE INDEX index_jobs_status_lease_expires_at ON jobs (status, lease_expires_at);
CREATE INDEX ix_skill_versions_latest_lookup ON skill_versions (workspace, organization, name, status, version);
CREATE INDEX ix_skill_versions_digest ON skill_versions (workspace, organization, name, digest);
CREATE INDEX index_issues_experiment_last_seen ON issues (experiment_id, last_seen_timestamp);
CREATE INDEX index_issues_experiment_updated ON issues (experiment_id, last_updated_timestamp);
CREATE INDEX index_issue_categories_hash ON issue_categories (category_hash);
COMMIT;
