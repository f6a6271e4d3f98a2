-- Earlier releases recorded only the nights that ran to their end.
alter table internal.nights add state varchar default 'finished';
alter table internal.nights add reason varchar;
alter table internal.nights add runs_interrupted integer default 0;
