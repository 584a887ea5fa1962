<ConcreteNode name="Tile">
  <InterfaceDefinition appinfo="One piece of a world, with its finer pieces as `children`.">
    <componentInfo name="Tiles" level="1"/>
    <Inheritance baseType="X3DChildNode"/>
    <field name="IS" type="SFNode" default="NULL" acceptableNodeTypes="IS" accessType="inputOutput" inheritedFrom="X3DNode"/>
    <field name="boundingVolume" type="MFDouble" accessType="inputOutput"/>
    <field name="children" type="MFNode" accessType="inputOutput" acceptableNodeTypes="X3DChildNode"/>
    <field name="content" type="SFNode" accessType="inputOutput" default="NULL" acceptableNodeTypes="X3DChildNode"/>
    <field name="contentDrawn" type="SFBool" accessType="outputOnly"/>
    <field name="contentUpAxis" type="SFString" accessType="initializeOnly" additionalEnumerationValuesAllowed="false">
      <enumeration value="X"/>
      <enumeration value="Y"/>
      <enumeration value="Z"/>
    </field>
    <field name="contentVolume" type="MFDouble" accessType="inputOutput"/>
    <field name="distanceMode" type="SFString" accessType="initializeOnly" default="NEAREST" additionalEnumerationValuesAllowed="false">
      <enumeration value="NEAREST"/>
      <enumeration value="CENTER"/>
    </field>
    <field name="geoOrigin" type="SFNode" accessType="initializeOnly" default="NULL" acceptableNodeTypes="GeoOrigin"/>
    <field name="geometricError" type="SFDouble" accessType="inputOutput" default="0" minInclusive="0"/>
    <field name="implicitTiling" type="SFNode" accessType="initializeOnly" default="NULL" acceptableNodeTypes="ImplicitTiling"/>
    <field name="maxScreenSpaceError" type="SFFloat" accessType="inputOutput" default="0" minInclusive="0"/>
    <field name="metadata" type="SFNode" accessType="inputOutput" default="NULL" acceptableNodeTypes="X3DMetadataObject" inheritedFrom="X3DNode"/>
    <field name="refine" type="SFString" accessType="inputOutput" additionalEnumerationValuesAllowed="false">
      <enumeration value="ADD"/>
      <enumeration value="REPLACE"/>
    </field>
    <field name="requestVolume" type="MFDouble" accessType="inputOutput"/>
    <field name="showContent" type="SFBool" accessType="outputOnly"/>
    <field name="transform" type="SFMatrix4d" accessType="inputOutput" default="1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1"/>
    <field name="DEF" type="SFString" accessType="inputOutput" inheritedFrom="X3DNode" baseType="xs:ID"/>
    <field name="USE" type="SFString" accessType="inputOutput" inheritedFrom="X3DNode" baseType="xs:IDREF"/>
    <field name="class" type="SFString" accessType="inputOutput" inheritedFrom="X3DNode" baseType="xs:NMTOKENS"/>
    <field name="id" type="SFString" accessType="inputOutput" inheritedFrom="X3DNode" baseType="xs:NMTOKEN"/>
    <field name="style" type="SFString" accessType="inputOutput" inheritedFrom="X3DNode"/>
    <containerField default="children" type="xs:NMTOKEN"/>
    <ContentModel>
      <GroupContentModel name="ChildContentModelCore" minOccurs="0"/>
      <NodeContentModel name="GeoOrigin" minOccurs="0"/>
      <NodeContentModel name="ImplicitTiling" minOccurs="0"/>
      <GroupContentModel name="ChildContentModel" minOccurs="0" maxOccurs="unbounded"/>
    </ContentModel>
  </InterfaceDefinition>
</ConcreteNode>
<ConcreteNode name="ImplicitTiling">
  <InterfaceDefinition appinfo="The URLs here and in the Tile's content are templates, with {level}, {x}, {y} and {z}.">
    <componentInfo name="Tiles" level="1"/>
    <Inheritance baseType="X3DNode"/>
    <field name="IS" type="SFNode" default="NULL" acceptableNodeTypes="IS" accessType="inputOutput" inheritedFrom="X3DNode"/>
    <field name="availableLevels" type="SFInt32" accessType="initializeOnly" default="1" minInclusive="1"/>
    <field name="metadata" type="SFNode" accessType="inputOutput" default="NULL" acceptableNodeTypes="X3DMetadataObject" inheritedFrom="X3DNode"/>
    <field name="subdivisionScheme" type="SFString" accessType="initializeOnly" default="QUADTREE" additionalEnumerationValuesAllowed="false">
      <enumeration value="QUADTREE"/>
      <enumeration value="OCTREE"/>
    </field>
    <field name="subtreeLevels" type="SFInt32" accessType="initializeOnly" default="1" minInclusive="1"/>
    <field name="subtreeUrl" type="MFString" accessType="initializeOnly"/>
    <field name="DEF" type="SFString" accessType="inputOutput" inheritedFrom="X3DNode" baseType="xs:ID"/>
    <field name="USE" type="SFString" accessType="inputOutput" inheritedFrom="X3DNode" baseType="xs:IDREF"/>
    <field name="class" type="SFString" accessType="inputOutput" inheritedFrom="X3DNode" baseType="xs:NMTOKENS"/>
    <field name="id" type="SFString" accessType="inputOutput" inheritedFrom="X3DNode" baseType="xs:NMTOKEN"/>
    <field name="style" type="SFString" accessType="inputOutput" inheritedFrom="X3DNode"/>
    <containerField default="implicitTiling" type="xs:NMTOKEN"/>
    <ContentModel>
      <GroupContentModel name="ChildContentModelCore" minOccurs="0"/>
    </ContentModel>
  </InterfaceDefinition>
</ConcreteNode>
