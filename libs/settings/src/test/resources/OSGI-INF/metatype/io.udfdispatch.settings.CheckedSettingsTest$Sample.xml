<?xml version="1.0" encoding="UTF-8"?>
<metatype:MetaData xmlns:metatype="http://www.osgi.org/xmlns/metatype/v1.2.0">
  <OCD id="sample" name="Sample">
    <AD id="count" type="Integer" min="1" default="4"/>
    <AD id="bytes" type="Long" default="10"/>
    <AD id="on" type="Boolean" default="true"/>
    <AD id="names" type="String" cardinality="2147483647" default="a"/>
    <AD id="folder" type="String" default=""/>
  </OCD>
</metatype:MetaData>
